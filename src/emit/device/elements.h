/* The tables that tell the runtime what an array's elements hold. */
#pragma once

#include "emit/cxx/printer.h"
#include "facts/trace/trace.h"
#include "slice/slice.h"

typedef struct {
    Arena *arena;
    Printer *printer;
    Text *out;
    const Checker *checker; /* or NULL */
    Map by_record;          /* the name of the table for elements whose pointers are not followed */
    Map arrays;             /* 1 + the number of the array, by Object */
} ElementTables;

/* Prints what has not been printed, and returns a gpupp_element. `object` may be NULL. */
const char *emit_element(ElementTables *tables, const Type *type, const Object *object);

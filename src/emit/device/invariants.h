/* Polynomials in what a stub knows, as C++. */
#pragma once

#include "algebra/notation.h"
#include "base/map.h"
#include "emit/cxx/printer.h"

typedef struct {
    Notation notation;
    Printer *printer;
    Text *out; /* takes the declaration of each value that must be loaded */
    StringVec
        loops;  /* per collapsed loop, a gpupp::loop with trips above 0; NULL if it is ragged */
    Map loaded; /* the variable that holds an atom's value */
} Invariants;

Invariants *invariants_new(Printer *printer, Text *out, StringVec loops);

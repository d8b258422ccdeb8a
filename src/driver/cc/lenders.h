/* The other sources that an object takes functions from. A Makefile may not know of them, so the
 * object records what they were, and a link checks that they still are. */
#pragma once

#include "driver/cc/job.h"

/* The other C inputs, and the files of --with. */
SourceVec lenders_of(const Job *job, const Item *item);

/* Appends C that leaves the record in the item's object. */
void add_lender_records(Job *job, const Item *item, Text *host_source);

/* Reports each record among these bytes of an object or an archive that no longer holds. */
void check_lender_records(const Invocation *run, const char *path, const char *bytes, size_t size);

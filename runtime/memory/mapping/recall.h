/* Lets a launch on a row table that has not changed cost what one on a flat array does. */
#pragma once

#include "memory/mapping/layout.h"

/* Before links are followed: finds the arrays that are kept tables. */
void gpupp_recall_tables(Layout *layout);

/* They come first. */
static inline bool gpupp_has_recalled(const Layout *layout) {
    return layout->tables.count > 0 && layout->tables.items[0].kept;
}

/* Once there are groups: whether no array or row overlaps another that is written. */
bool gpupp_recalled_are_apart(const Layout *layout);

/* Once the data is up: false if making room for it has disturbed one of them. */
static inline bool gpupp_recalled_are_intact(const Layout *layout) {
    for (size_t i = 0; i < layout->tables.count; i++)
        if (layout->tables.items[i].kept && !layout->tables.items[i].kept->is_intact)
            return false;
    return true;
}

/* Once the kernel's writes are noted: keeps the tables that were walked. */
void gpupp_keep_tables(Layout *layout, bool may_keep_more);

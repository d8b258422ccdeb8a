/* Edits a copy of a launch, and copies of just those callees that need it. */
#pragma once

#include "dependence/dependence.h"

typedef struct {
    Compiler *compiler;
    const Dependence *dependence;
} Repair;

typedef bool SiteTest(const Site *site);

/* Calls `edit` on the body, and on each callee that has such a site. */
Nest *edit_sites(Compiler *compiler, const Launch *launch, SiteTest *needs_edit,
                 void (*edit)(Repair *repair, Stmt *code));

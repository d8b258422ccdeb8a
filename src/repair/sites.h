/* Edits a copy of a launch, and copies of just those callees that need it. */
#pragma once

#include "dependence/dependence.h"

typedef struct Repair Repair;
typedef bool SiteTest(const Repair *repair, const Expr *expr);

struct Repair {
    Compiler *compiler;
    const Launch *launch;
    SiteTest *needs_edit;
    void (*edit)(Repair *repair, Stmt *code);
    Map copied; /* a set of functions */
};

/* Calls `edit` on the launch, and on each callee that has such an expression or leads to one. */
Nest *edit_sites(Compiler *compiler, const Launch *launch, SiteTest *needs_edit,
                 void (*edit)(Repair *repair, Stmt *code));

/* For code that is yet to be edited: whether it or its callees will be. */
bool repair_concerns(const Repair *repair, Stmt *code);

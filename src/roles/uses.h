/* Which variables a nest declares, and which it takes from outside. */
#pragma once

#include "check/checker.h"

void list_declarations(Checker *checker, Draft *draft);
/* Fills in nest->variables, all but their roles. */
void list_variables(Checker *checker, Draft *draft);

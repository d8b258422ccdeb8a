/* What a back end cannot do. */
#pragma once

#include "analysis/nest.h"
#include "base/backend.h"

/* Reports each kind of thing that the launch or its callees need and the back end lacks. */
void check_backend_support(Diags *diags, Backend backend, const Nest *nest);

/* What a back end cannot do. */
#pragma once

#include "base/backend.h"
#include "facts/nest.h"

/* Reports each kind of thing that the launch or its callees need and the back end lacks. */
void check_backend_support(Diags *diags, Backend backend, const Nest *nest);

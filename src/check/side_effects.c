/* Host code that looks for what a loop's arithmetic has left in errno or the exception flags. */
#include "check/checks.h"
#include "facts/library_state.h"

void check_side_effects(Compiler *compiler, Launch *launch) {
    static const struct {
        LibraryState state;
        const char *name, *or_else;
    } kinds[] = {
        {STATE_ERRNO, "errno",
         "; or, if that is not what is meant, set errno to 0 after the loop or build with "
         "-fno-math-errno"},
        {STATE_EXCEPTIONS, "the floating-point exception flags",
         "; or, if that is not what is meant, call feclearexcept after the loop"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const Expr *read = library_state_read(compiler, launch->nest, kinds[i].state);
        if (!read)
            continue;
        diag_error(compiler->diags, read->place,
                   "this reads %s, which the serial loop may set, but a kernel does not; test the "
                   "loop's results with isnan or isinf%s",
                   kinds[i].name, kinds[i].or_else);
        diag_note(compiler->diags, launch->nest->directive->place, "the loop is launched here");
    }
}

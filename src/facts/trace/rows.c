#include "facts/trace/rows.h"

/* A link is made after its parent. */
const Atom *newest_row(const Poly *offset) {
    const Atom *newest = NULL;
    for (int i = 0; i < offset->count; i++)
        for (int k = 0; k < offset->terms[i].degree; k++) {
            const Atom *atom = offset->terms[i].factors[k];
            if (atom->kind == ATOM_ROW && (!newest || atom->id > newest->id))
                newest = atom;
        }
    return newest;
}

Split split_at_row(Algebra *algebra, const Poly *offset) {
    const Atom *row = offset ? newest_row(offset) : NULL;
    const Split split = row ? poly_split(algebra, offset, row) : (Split){0};
    return split.slope && split.rest && !poly_has(split.rest, ATOM_ROW) ? split : (Split){0};
}

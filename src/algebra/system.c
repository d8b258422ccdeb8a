#include "algebra/system.h"

#include <string.h>

enum { MAX_COLUMNS = 48, MAX_ROWS = 192, SLOT_BITS = 9, SLOTS = 1 << SLOT_BITS };

/* Sums of two products of these fit in a Wide. */
#define MAX_ENTRY ((Wide)1 << 40)
#define MAX_CONSTANT ((Wide)1 << 80)

typedef struct {
    int64_t entries[MAX_COLUMNS];
    Wide constant;
    uint64_t hash; /* linear in the entries, so the opposite row has its negative */
} Row;

typedef struct {
    Row items[MAX_ROWS];
    int count;
    uint8_t slots[SLOTS]; /* by hash, 1 + the number of a row; or 0 */
} Rows;

typedef struct {
    Term columns[MAX_COLUMNS];
    int width;
    Rows *rows, *spare;
    bool is_empty;
    uint64_t effort;
} System;

static bool is_same_product(const Term *a, const Term *b) {
    return a->degree == b->degree && memcmp((const void *)a->factors, (const void *)b->factors,
                                            (size_t)a->degree * sizeof(const Atom *)) == 0;
}

static bool is_invariant(const Term *column) {
    for (int i = 0; i < column->degree; i++)
        if (column->factors[i]->outline.level > 0)
            return false;
    return true;
}

static bool is_scaled(const System *system, const Row *a, const Row *b, int sign) {
    for (int i = 0; i < system->width; i++)
        if (a->entries[i] != sign * b->entries[i])
            return false;
    return true;
}

static void clear_rows(Rows *rows) {
    rows->count = 0;
    memset(rows->slots, 0, sizeof rows->slots);
}

/* That of the row whose entries are `sign` times this one's; else an empty one. */
static uint8_t *slot_of(const System *system, Rows *rows, const Row *row, int sign) {
    const uint64_t hash = row->hash * (uint64_t)sign;
    for (uint64_t at = hash >> (64 - SLOT_BITS);; at = (at + 1) % SLOTS) {
        const Row *known = rows->slots[at] ? &rows->items[rows->slots[at] - 1] : NULL;
        if (!known || (known->hash == hash && is_scaled(system, known, row, sign)))
            return &rows->slots[at];
    }
}

static void keep_row(const System *system, Rows *rows, const Row *row) {
    uint8_t *slot = slot_of(system, rows, row, 1);
    if (*slot) {
        Row *known = &rows->items[*slot - 1];
        known->constant = row->constant < known->constant ? row->constant : known->constant;
    } else if (rows->count < MAX_ROWS) {
        rows->items[rows->count++] = *row;
        *slot = (uint8_t)rows->count;
    }
}

/* Dividing by the common factor and rounding down is what knows that the values are whole. */
static void add_row(System *system, Rows *rows, const Wide *entries, Wide constant) {
    Wide factor = 0;
    system->effort += (uint64_t)system->width;
    for (int i = 0; i < system->width; i++)
        factor = entries[i] && factor != 1 ? wide_gcd(factor, entries[i]) : factor;
    system->is_empty |= factor == 0 && constant < 0;
    if (factor == 0)
        return;
    Row row = {.constant = factor == 1 ? constant : wide_floor(constant, factor)};
    uint64_t weight = 1;
    for (int i = 0; i < system->width; i++) {
        const Wide entry = factor == 1 || entries[i] == 0 ? entries[i] : entries[i] / factor;
        if (wide_abs(entry) > MAX_ENTRY || wide_abs(row.constant) > MAX_CONSTANT)
            return;
        row.entries[i] = (int64_t)entry;
        weight *= 0x9E3779B97F4A7C15U;
        row.hash += weight * (uint64_t)entry;
    }
    keep_row(system, rows, &row);
}

static void add_fact(System *system, const Poly *fact) {
    Wide entries[MAX_COLUMNS] = {0};
    for (int i = 0; fact && i < fact->count && fact->terms[i].degree > 0; i++) {
        int column = 0;
        while (column < system->width &&
               !is_same_product(&system->columns[column], &fact->terms[i]))
            column++;
        if (column == MAX_COLUMNS)
            return;
        system->width += column == system->width;
        system->columns[column] = fact->terms[i];
        entries[column] = fact->terms[i].coefficient;
    }
    if (fact)
        add_row(system, system->rows, entries, poly_constant_term(fact));
}

/* The sum of a lower and an upper bound on the column, scaled so that it drops out. */
static void add_combination(System *system, int column, const Row *lower, const Row *upper) {
    const Wide up = lower->entries[column], down = -upper->entries[column];
    Wide entries[MAX_COLUMNS];
    for (int i = 0; i < system->width; i++)
        entries[i] = down * lower->entries[i] + up * upper->entries[i];
    add_row(system, system->spare, entries, down * lower->constant + up * upper->constant);
}

typedef struct {
    int column;
    const Row *equation[2]; /* a lower and an upper bound on it that meet, or NULL */
} Pivot;

static bool find_unit_equation(const System *system, bool of_invariants, Pivot *pivot) {
    const Row *rows = system->rows->items, *end = rows + system->rows->count;
    for (const Row *a = rows; a < end; a++) {
        const uint8_t opposite = *slot_of(system, system->rows, a, -1);
        if (!opposite || a->constant != -rows[opposite - 1].constant)
            continue;
        for (int column = 0; column < system->width; column++)
            if (a->entries[column] == 1 &&
                is_invariant(&system->columns[column]) == of_invariants) {
                *pivot = (Pivot){column, {a, &rows[opposite - 1]}};
                return true;
            }
    }
    return false;
}

/* The column whose removal makes the fewest rows; first those for which that loses nothing. */
static bool find_pivot(const System *system, bool of_invariants, Pivot *pivot) {
    if (find_unit_equation(system, of_invariants, pivot))
        return true;
    int all_bounds[MAX_COLUMNS][2] = {0};
    bool all_factors[MAX_COLUMNS][2] = {0};
    for (int i = 0; i < system->rows->count; i++)
        for (int column = 0; column < system->width; column++) {
            const int64_t entry = system->rows->items[i].entries[column];
            if (entry == 0)
                continue;
            all_bounds[column][entry < 0]++;
            all_factors[column][entry < 0] |= entry > 1 || entry < -1;
        }
    int least = -1;
    for (int column = 0; column < system->width; column++) {
        const int *bounds = all_bounds[column];
        const bool *has_factor = all_factors[column];
        const int cost =
            bounds[0] * bounds[1] + (has_factor[0] && has_factor[1] ? MAX_ROWS * MAX_ROWS : 0);
        if (bounds[0] + bounds[1] > 0 && (least < 0 || cost < least) &&
            is_invariant(&system->columns[column]) == of_invariants) {
            least = cost;
            *pivot = (Pivot){.column = column};
        }
    }
    return least >= 0;
}

static void eliminate(System *system, Pivot pivot) {
    Rows *old = system->rows;
    const int column = pivot.column;
    const Row *end = old->items + old->count;
    const Row *uppers[MAX_ROWS];
    int upper_count = 0;
    system->effort += (uint64_t)old->count * (uint64_t)system->width;
    clear_rows(system->spare);
    for (const Row *row = old->items; row < end; row++)
        if (row->entries[column] == 0)
            keep_row(system, system->spare, row);
        else if (row->entries[column] < 0)
            uppers[upper_count++] = row;
    for (const Row *lower = old->items; lower < end && !system->is_empty; lower++)
        for (int i = 0; lower->entries[column] > 0 && i < upper_count; i++)
            if (!pivot.equation[0] || lower == pivot.equation[0] || uppers[i] == pivot.equation[1])
                add_combination(system, column, lower, uppers[i]);
    system->rows = system->spare;
    system->spare = old;
}

static void eliminate_all(System *system, bool of_invariants) {
    Pivot pivot;
    while (!system->is_empty && find_pivot(system, of_invariants, &pivot))
        eliminate(system, pivot);
}

static const Poly *fact_of(Algebra *algebra, const System *system, const Row *row) {
    Term terms[MAX_COLUMNS + 1] = {{.coefficient = row->constant}};
    for (int i = 0; i < system->width; i++) {
        terms[i + 1] = system->columns[i];
        terms[i + 1].coefficient = row->entries[i];
    }
    return poly_of_terms(algebra, terms, system->width + 1);
}

bool system_may_hold(Algebra *algebra, const PolyVec *facts, PolyVec *invariants) {
    Rows rows[2];
    clear_rows(&rows[0]);
    System system = {.rows = &rows[0], .spare = &rows[1]};
    /* The last facts tend to be the point of the question, so they are the last to be dropped. */
    for (size_t i = facts->count; i-- > 0;)
        add_fact(&system, facts->items[i]);
    eliminate_all(&system, false);
    for (int i = 0; invariants && !system.is_empty && i < system.rows->count; i++) {
        const Poly *fact = fact_of(algebra, &system, &system.rows->items[i]);
        if (fact)
            VEC_PUSH(algebra->arena, *invariants, fact);
    }
    eliminate_all(&system, true);
    algebra->effort += system.effort;
    return !system.is_empty;
}

const Poly *fact_negated(Algebra *algebra, const Poly *fact) {
    return poly_plus(algebra, poly_times(algebra, fact, -1), -1);
}

bool system_implies(Algebra *algebra, const PolyVec *facts, const Poly *claim) {
    PolyVec denial = {facts->items, facts->count, facts->count};
    VEC_PUSH(algebra->arena, denial, fact_negated(algebra, claim));
    return claim && !system_may_hold(algebra, &denial, NULL);
}

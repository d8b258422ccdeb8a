#include "algebra/system.h"

#include <string.h>

enum { MAX_COLUMNS = 48, MAX_ROWS = 192 };

/* Sums of two products of these fit in a Wide. */
#define MAX_ENTRY ((Wide)1 << 40)
#define MAX_CONSTANT ((Wide)1 << 80)

typedef struct {
    int64_t entries[MAX_COLUMNS];
    Wide constant;
} Row;

typedef struct {
    Row items[MAX_ROWS];
    int count;
} Rows;

typedef struct {
    Term columns[MAX_COLUMNS];
    int width;
    Rows *rows, *spare;
    bool is_empty;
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

/* Dividing by the common factor and rounding down is what knows that the values are whole. */
static void add_row(System *system, Rows *rows, const Wide *entries, Wide constant) {
    Wide factor = 0;
    for (int i = 0; i < system->width; i++)
        factor = entries[i] && factor != 1 ? wide_gcd(factor, entries[i]) : factor;
    system->is_empty |= factor == 0 && constant < 0;
    if (factor == 0)
        return;
    Row row = {.constant = wide_floor(constant, factor)};
    for (int i = 0; i < system->width; i++) {
        const Wide entry = factor == 1 ? entries[i] : entries[i] / factor;
        if (wide_abs(entry) > MAX_ENTRY || wide_abs(row.constant) > MAX_CONSTANT)
            return;
        row.entries[i] = (int64_t)entry;
    }
    for (Row *known = rows->items; known < rows->items + rows->count; known++)
        if (is_scaled(system, known, &row, 1)) {
            known->constant = row.constant < known->constant ? row.constant : known->constant;
            return;
        }
    if (rows->count < MAX_ROWS)
        rows->items[rows->count++] = row;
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
    for (const Row *a = rows; a < end; a++)
        for (const Row *b = rows; b < end; b++) {
            if (a->constant != -b->constant || !is_scaled(system, a, b, -1))
                continue;
            for (int column = 0; column < system->width; column++)
                if (a->entries[column] == 1 &&
                    is_invariant(&system->columns[column]) == of_invariants) {
                    *pivot = (Pivot){column, {a, b}};
                    return true;
                }
        }
    return false;
}

/* The column whose removal makes the fewest rows; first those for which that loses nothing. */
static bool find_pivot(const System *system, bool of_invariants, Pivot *pivot) {
    if (find_unit_equation(system, of_invariants, pivot))
        return true;
    int least = -1;
    for (int column = 0; column < system->width; column++) {
        int bounds[2] = {0, 0};
        bool has_factor[2] = {false, false};
        for (int i = 0; i < system->rows->count; i++) {
            const int64_t entry = system->rows->items[i].entries[column];
            bounds[entry < 0] += entry != 0;
            has_factor[entry < 0] |= entry > 1 || entry < -1;
        }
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
    system->spare->count = 0;
    for (const Row *row = old->items; row < end; row++)
        if (row->entries[column] == 0)
            system->spare->items[system->spare->count++] = *row;
    for (const Row *lower = old->items; lower < end; lower++)
        for (const Row *upper = old->items; lower->entries[column] > 0 && upper < end; upper++)
            if (upper->entries[column] < 0 &&
                (!pivot.equation[0] || lower == pivot.equation[0] || upper == pivot.equation[1]))
                add_combination(system, column, lower, upper);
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
    rows[0].count = 0;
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

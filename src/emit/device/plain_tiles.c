#include "emit/device/plain_tiles.h"

#include "emit/device/loops.h"
#include "emit/device/plain_indices.h"
#include "ir/stmt.h"

bool has_plain_tiles(const Generator *generator, const Contraction *contraction) {
    return generator->style.helpers && !contraction->is_ragged && !contraction->before_row;
}

/* The rows or the columns, and the generator's names for them. */
typedef struct {
    const Side *side;
    const char *tile, *own, *count,
        *first;              /* two constants; how many there are; the block's first */
    const char *nth, *place; /* a thread's own, and where that is in the tile */
} Edge;

typedef struct {
    Generator *generator;
    Text *out;
    const Contraction *contraction;
    Edge rows, columns;
    const char *tile_depth, *depth, *done, *k;
} Tiler;

static const char *emit_count(const Tiler *tiler, const char *wish, const Loops *loops) {
    Generator *generator = tiler->generator;
    StringVec trips = {0};
    VEC_EACH (loop, *loops) {
        emit_plain_start(generator, tiler->out, loop);
        if (!is_same_loop(loop->stmt, tiler->contraction->marked_loop))
            emit_plain_trips(generator, tiler->out, loop);
        VEC_PUSH(generator->arena, trips, companion(generator, loop->counter, "trips"));
    }
    const char *name = wish ? own_name(generator, wish) : NULL;
    if (name)
        text_line(tiler->out, "const unsigned %s = %s;", name,
                  string_join(generator->arena, &trips, " * "));
    return name;
}

static void emit_counters(const Tiler *tiler, const Loops *loops, const char *index) {
    Generator *generator = tiler->generator;
    for (size_t level = loops->count; level-- > 0;) {
        const char *trips =
            arena_printf(generator->arena, "(unsigned)%s",
                         companion(generator, loops->items[level].counter, "trips"));
        const LoopForm *loop = &loops->items[level];
        const char *own = level ? arena_printf(generator->arena, "%s %% %s", index, trips) : index;
        const bool is_wide = loop->counter->type->size > type_int.size;
        emit_plain_counter(generator, tiler->out, loop,
                           is_wide ? arena_printf(generator->arena, "(size_t)(%s)", own) : own);
        index = arena_printf(generator->arena, "%s / %s", index, trips);
    }
}

static void open_unrolled(const Tiler *tiler, const char *counter, const char *end) {
    text_append(tiler->out, "#pragma unroll\n");
    text_open(tiler->out, "for (int %s = 0; %s < %s; %s++)", counter, counter, end, counter);
}

static void open_own_sums(const Tiler *tiler) {
    open_unrolled(tiler, tiler->rows.nth, tiler->rows.own);
    open_unrolled(tiler, tiler->columns.nth, tiler->columns.own);
}

static void close_own_sums(const Tiler *tiler) {
    text_close(tiler->out, "");
    text_close(tiler->out, "");
}

static const char *own_sum(const Tiler *tiler, const Symbol *sum) {
    return arena_printf(tiler->generator->arena, "%s[%s][%s]",
                        companion(tiler->generator, sum, "own"), tiler->rows.nth,
                        tiler->columns.nth);
}

static void name_sums(const Tiler *tiler, const char *reference) {
    Printer *printer = tiler->generator->printer;
    VEC_EACH (sum, tiler->contraction->sums)
        text_line(tiler->out, "%s %s%s = %s;",
                  print_type(printer, copy_type(tiler->generator, *sum)), reference,
                  print_name(printer, *sum), own_sum(tiler, *sum));
}

/* Beyond the end, a tile repeats the last. */
static const char *emit_clamped(const Tiler *tiler, const char *wish, const char *first,
                                const char *place, const char *count) {
    const char *name = own_name(tiler->generator, wish);
    text_line(tiler->out, "const unsigned %s = gpupp::at_most(%s + %s, %s - 1);", name, first,
              place, count);
    return name;
}

static void emit_own_counters(const Tiler *tiler) {
    const Edge *edges[] = {&tiler->rows, &tiler->columns};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        emit_counters(tiler, &edges[i]->side->loops,
                      emit_clamped(tiler, i ? "column" : "row", edges[i]->first, edges[i]->place,
                                   edges[i]->count));
}

static const char *tile_of(const Tiler *tiler, const Edge *edge, size_t term) {
    return companion(tiler->generator, edge->side->names.items[term], "tile");
}

static void emit_shared_tiles(const Tiler *tiler, const Edge *edge) {
    Generator *generator = tiler->generator;
    for (size_t i = 0; i < edge->side->names.count; i++)
        text_line(tiler->out, "__shared__ __align__(16) %s %s[%s][%s + 4];",
                  print_type(generator->printer, copy_type(generator, edge->side->names.items[i])),
                  tile_of(tiler, edge, i), tiler->tile_depth, edge->tile);
}

/* Neighbouring threads load neighbouring elements. */
static void emit_load(const Tiler *tiler, const Edge *edge) {
    Generator *generator = tiler->generator;
    Arena *arena = generator->arena;
    Text *out = tiler->out;
    const char *at = own_name(generator, "at"), *across = own_name(generator, "across"),
               *down = own_name(generator, "down"), *pass = own_name(generator, "pass");
    const bool by_depth = edge->side->runs_along_depth;
    const char *width = by_depth ? tiler->tile_depth : edge->tile;
    open_unrolled(
        tiler, pass,
        arena_printf(arena, "%s * %s / %d", edge->tile, tiler->tile_depth, GPUPP_TILE_BLOCK));
    text_line(out, "const unsigned %s = %s * %d + threadIdx.x;", at, pass, GPUPP_TILE_BLOCK);
    text_line(out, "const unsigned %s = %s %% %s, %s = %s / %s;", by_depth ? down : across, at,
              width, by_depth ? across : down, at, width);
    emit_counters(tiler, &edge->side->loops,
                  emit_clamped(tiler, edge == &tiler->rows ? "row" : "column", edge->first, across,
                               edge->count));
    emit_counters(tiler, &tiler->contraction->depth,
                  emit_clamped(tiler, "step", tiler->done, down, tiler->depth));
    for (size_t i = 0; i < edge->side->terms.count; i++)
        text_line(out, "%s[%s][%s] = %s;", tile_of(tiler, edge, i), down, across,
                  print_expr(generator->printer, edge->side->terms.items[i]));
    text_close(out, "");
}

static void emit_terms(const Tiler *tiler, const Edge *edge) {
    for (size_t i = 0; i < edge->side->names.count; i++)
        text_line(tiler->out, "%s = %s[%s][%s];",
                  copy_declaration(tiler->generator, edge->side->names.items[i]),
                  tile_of(tiler, edge, i), tiler->k, edge->place);
}

static void emit_steps(const Tiler *tiler) {
    Generator *generator = tiler->generator;
    Text *out = tiler->out;
    text_line(out, "// Each sum takes the serial loop's steps, in their order.");
    text_open(out, "for (unsigned %s = 0; %s < %s; %s += %s)", tiler->done, tiler->done,
              tiler->depth, tiler->done, tiler->tile_depth);
    emit_load(tiler, &tiler->rows);
    emit_load(tiler, &tiler->columns);
    text_line(out, "__syncthreads();");
    const char *steps = own_name(generator, "steps");
    text_line(out, "const unsigned %s = gpupp::at_most(%s - %s, %s);", steps, tiler->depth,
              tiler->done, tiler->tile_depth);
    text_append(out, "#pragma unroll 4\n");
    text_open(out, "for (unsigned %s = 0; %s < %s; %s++)", tiler->k, tiler->k, steps, tiler->k);
    open_own_sums(tiler);
    emit_terms(tiler, &tiler->rows);
    emit_terms(tiler, &tiler->columns);
    name_sums(tiler, "&");
    print_body(generator->printer, out, tiler->contraction->step);
    close_own_sums(tiler);
    text_close(out, "");
    text_line(out, "__syncthreads();");
    text_close(out, "");
}

static void emit_rows(const Tiler *tiler) {
    const Loops *loops = &tiler->contraction->rows.loops;
    const char *count = emit_count(tiler, "rows", loops), *row = own_name(tiler->generator, "row");
    text_line(tiler->out, "const unsigned %s = blockIdx.x * blockDim.x + threadIdx.x;", row);
    text_line(tiler->out, "if (%s >= %s)", row, count);
    text_line(tiler->out, "    return;");
    emit_counters(tiler, loops, row);
    print_body(tiler->generator->printer, tiler->out, tiler->contraction->finish);
}

static void emit_sizes(Tiler *tiler) {
    Generator *generator = tiler->generator;
    const Contraction *contraction = tiler->contraction;
    Edge *rows = &tiler->rows, *columns = &tiler->columns;
    Text *out = tiler->out;
    text_line(out,
              "// The block's threads stand 16 by 16, and each keeps several sums in registers.");
    text_line(out, "constexpr int %s = %d, %s = %s / 16, %s = %s / 16;", tiler->tile_depth,
              contraction_width(contraction) <= 4 ? 16 : 8, rows->own, rows->tile, columns->own,
              columns->tile);
    emit_shared_tiles(tiler, rows);
    emit_shared_tiles(tiler, columns);
    emit_count(tiler, NULL, &contraction->batch);
    rows->count = emit_count(tiler, "rows", &rows->side->loops);
    columns->count = emit_count(tiler, "columns", &columns->side->loops);
    tiler->depth = emit_count(tiler, "depth", &contraction->depth);
    emit_counters(tiler, &contraction->batch, "blockIdx.z");
    text_line(out, "const unsigned %s = blockIdx.x * %s, %s = blockIdx.y * %s;", rows->first,
              rows->tile, columns->first, columns->tile);
    const char *top = own_name(generator, "top"), *left = own_name(generator, "left");
    text_line(out, "const unsigned %s = threadIdx.x / 16 * %s, %s = threadIdx.x %% 16 * 4;", top,
              rows->own, left);
    rows->place = arena_printf(generator->arena, "%s + %s", top, rows->nth);
    columns->place = arena_printf(generator->arena, "%s + %s / 4 * 64 + %s %% 4", left,
                                  columns->nth, columns->nth);
}

void emit_plain_contraction(Generator *generator, Text *out) {
    const Contraction *contraction = generator->part;
    Printer *printer = generator->printer;
    Tiler tiler = {
        generator,
        out,
        contraction,
        {&contraction->rows, own_name(generator, "ROWS"), own_name(generator, "OWN_ROWS"),
         .first = own_name(generator, "first_row"), own_name(generator, "r")},
        {&contraction->columns, own_name(generator, "COLUMNS"), own_name(generator, "OWN_COLUMNS"),
         .first = own_name(generator, "first_column"), own_name(generator, "c")},
        own_name(generator, "DEPTH"),
        .done = own_name(generator, "done"),
        own_name(generator, "at_depth")};
    if (!contraction->step) {
        emit_rows(&tiler);
        return;
    }
    emit_sizes(&tiler);
    text_gap(out);
    VEC_EACH (sum, contraction->sums)
        text_line(out, "%s %s[%s][%s];", print_type(printer, copy_type(generator, *sum)),
                  companion(generator, *sum, "own"), tiler.rows.own, tiler.columns.own);
    open_own_sums(&tiler);
    emit_own_counters(&tiler);
    VEC_EACH (stmt, contraction->start->block)
        print_stmt(printer, out, *stmt);
    VEC_EACH (sum, contraction->sums)
        text_line(out, "%s = %s;", own_sum(&tiler, *sum), print_name(printer, *sum));
    close_own_sums(&tiler);
    text_gap(out);
    emit_steps(&tiler);
    text_gap(out);
    open_own_sums(&tiler);
    text_line(out, "if (%s + %s >= %s || %s + %s >= %s)", tiler.rows.first, tiler.rows.place,
              tiler.rows.count, tiler.columns.first, tiler.columns.place, tiler.columns.count);
    text_line(out, "    continue;");
    emit_own_counters(&tiler);
    name_sums(&tiler, "");
    print_body(printer, out, contraction->finish);
    close_own_sums(&tiler);
}

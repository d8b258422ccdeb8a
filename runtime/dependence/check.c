#include "dependence/check.h"

#include "base/device.h"
#include "base/error.h"
#include "base/held.h"
#include "base/settings.h"
#include "base/stretches.h"
#include "memory/blocks/pool.h"
#include "memory/mapping/launch_state.h"

enum { BLOCK_THREADS = 128, BLOCKS_PER_PROCESSOR = 64, MOST_SCRATCH_BYTES = 64 << 20 };

/* One piece of device memory holds the header, the tables, scratch, backups, and the cells. */
typedef struct {
    const gpupp_site *site;
    const gpupp_request *request;
    const Layout *layout;
    BackendStream *stream;
    Stretches watched, valid, backups;
    size_t grain, cell_bytes, table_bytes, scratch_bytes;
    unsigned blocks;
    bool may_be_stale;
    char *device;
} Check;

static Range on_device(const Need *need, Range range) {
    return range_moved(range, need->block ? need->block->shift : 0);
}

static Range held_part(const Need *need, const Held *held) {
    const Range used = held->is_changed ? need_touched(need) : need->written;
    return need->is_suspect ? on_device(need, range_common(held->range, used)) : (Range){0};
}

static size_t total_size(const Stretches *stretches) {
    size_t bytes = 0;
    for (size_t i = 0; i < stretches->count; i++)
        bytes += range_size(stretches->items[i]);
    return bytes;
}

static void find_stretches(Check *check) {
    const Need *needs = check->layout->needs.items, *end = needs + check->layout->needs.count;
    const Holding *holding = gpupp_holding();
    Stretches left_out = {0};
    for (const Need *need = needs; need < end; need++) {
        const Range written = on_device(need, need->written);
        LIST_ADD(check->valid, on_device(need, need_touched(need)));
        LIST_ADD(*(need->steering ? &check->backups : &left_out), written);
        LIST_ADD(check->watched, need->is_suspect ? written : (Range){0});
        for (size_t k = 0; k < holding->values.count && need->is_suspect; k++) {
            const Range part = held_part(need, &holding->values.items[k]);
            const uintptr_t bits =
                range_is_empty(part) ? check->grain : part.begin | part.end | check->grain;
            check->grain = bits & -bits;
            LIST_ADD(check->watched, part);
        }
    }
    gpupp_stretches_join(&check->watched, check->grain);
    gpupp_stretches_join(&check->valid, 1);
    gpupp_stretches_join(&check->backups, 1);
    gpupp_stretches_join(&left_out, 1);
    for (const Need *need = needs; need < end; need++)
        check->may_be_stale |=
            need->steering && stretches_overlap(&left_out, on_device(need, need_touched(need)));
    free(left_out.items);
}

static size_t cells_for(const Check *check, size_t bytes) {
    return bytes / check->grain * check->cell_bytes;
}

static size_t plan_memory(Check *check, const Device *device) {
    const uint64_t *extent = check->request->work->extent;
    const size_t block_scratch = check->request->check_scratch_bytes * BLOCK_THREADS;
    const size_t blocks = lesser((extent[0] * extent[1] * extent[2] - 1) / BLOCK_THREADS + 1,
                                 (size_t)device->limits.processors * BLOCKS_PER_PROCESSOR);
    check->blocks = (unsigned)lesser(blocks, MOST_SCRATCH_BYTES / greater(block_scratch, 1) + 1);
    check->scratch_bytes = check->blocks * block_scratch;
    check->table_bytes =
        round_up(sizeof(gpupp_shadow) +
                     (check->watched.count + check->valid.count + 1) * sizeof(gpupp_stretch),
                 DEVICE_ALIGNMENT);
    return check->table_bytes + check->scratch_bytes +
           round_up(total_size(&check->backups), DEVICE_ALIGNMENT) +
           cells_for(check, total_size(&check->watched) +
                                (check->site->checker.marks_scratch ? check->scratch_bytes : 0));
}

static void must(const Check *check, BackendStatus status) {
    gpupp_check(status, check->site->place, "check the loop's iterations");
}

static char *copy_backups(const Check *check, bool restores) {
    char *kept = check->device + check->table_bytes + check->scratch_bytes;
    for (size_t i = 0, used = 0; i < check->backups.count;
         used += range_size(check->backups.items[i++])) {
        char *data = (char *)check->backups.items[i].begin;
        must(check, gpupp_backend.copy(check->stream, restores ? data : kept + used,
                                       restores ? kept + used : data,
                                       range_size(check->backups.items[i])));
    }
    return kept + round_up(total_size(&check->backups), DEVICE_ALIGNMENT);
}

static void mark_held(const Check *check, const gpupp_stretch *watched) {
    const Holding *holding = gpupp_holding();
    for (const Held *held = holding->values.items;
         held < holding->values.items + holding->values.count; held++)
        for (size_t i = 0; i < check->layout->needs.count; i++) {
            const Range part = held_part(&check->layout->needs.items[i], held);
            if (range_is_empty(part))
                continue;
            const gpupp_stretch *stretch = &watched[range_search(
                check->watched.items, check->watched.count, sizeof part, part.begin)];
            must(check, gpupp_backend.fill(check->stream,
                                           (char *)stretch->cells +
                                               cells_for(check, part.begin - stretch->begin),
                                           held->is_changed ? GPUPP_CELL_WRITTEN : GPUPP_CELL_READ,
                                           cells_for(check, range_size(part))));
        }
}

static void send_tables(Check *check, char *cells) {
    const Range scratch = range_at(check->device + check->table_bytes,
                                   check->site->checker.marks_scratch ? check->scratch_bytes : 0);
    LIST_ADD(check->watched, scratch);
    gpupp_stretches_join(&check->watched, check->grain);
    gpupp_shadow *header = gpupp_need(check->site->place, calloc(1, check->table_bytes));
    gpupp_stretch *table = (gpupp_stretch *)(header + 1), *next = table;
    const gpupp_stretch *sent = (gpupp_stretch *)(check->device + sizeof *header);
    *header = (gpupp_shadow){.grain_bits = (unsigned)__builtin_ctzl(check->grain),
                             .words_per_cell = (unsigned)(check->cell_bytes / sizeof(uint64_t)),
                             .watched_count = (unsigned)check->watched.count,
                             .valid_count = (unsigned)check->valid.count,
                             .may_be_stale = check->may_be_stale,
                             .watched = sent,
                             .valid = sent + check->watched.count};
    must(check, gpupp_backend.fill(check->stream, cells, 0,
                                   cells_for(check, total_size(&check->watched))));
    for (const Range *range = check->watched.items;
         range < check->watched.items + check->watched.count;
         cells += cells_for(check, range_size(*range++)))
        *next++ = (gpupp_stretch){range->begin, range->end, (unsigned long long *)cells,
                                  range->begin == scratch.begin};
    for (size_t i = 0; i < check->valid.count; i++)
        *next++ =
            (gpupp_stretch){.begin = check->valid.items[i].begin, .end = check->valid.items[i].end};
    mark_held(check, table);
    const BackendStatus status =
        gpupp_backend.upload(check->stream, check->device, header, check->table_bytes);
    free(header);
    must(check, status);
}

static gpupp_findings run_checker(Check *check) {
    gpupp_work *work = check->request->work;
    send_tables(check, copy_backups(check, false));
    work->shadow = (gpupp_shadow *)check->device;
    work->scratch = check->device + check->table_bytes;
    gpupp_probe whole = {0};
    check->request->check_arguments[check->request->check_argument_count + 1] = &whole;
    work->per_thread[0] = 1;
    work->schedule[0] = GPUPP_SCHEDULE_CYCLIC;
    const LaunchShape shape = {
        {check->blocks, 1, 1}, {BLOCK_THREADS, 1, 1}, .starts_in_order = true};
    if (gpupp_settings()->trace)
        gpupp_say("check %s bytes=%zu", check->site->place, total_size(&check->watched));
    must(check, gpupp_backend.launch(check->stream, &check->site->checker.kernel, &shape,
                                     check->request->check_arguments));
    copy_backups(check, true);
    gpupp_findings findings;
    must(check, gpupp_backend.download(check->stream, &findings, check->device, sizeof findings));
    must(check, gpupp_device_try_wait());
    return findings;
}

static void name_conflict(const Layout *layout, uintptr_t address, Judgement *found) {
    const Need *needs = layout->needs.items, *end = needs + layout->needs.count, *owner = NULL;
    for (const Need *need = needs; need < end; need++)
        if (range_holds(on_device(need, need_touched(need)), address) &&
            (!owner || (need->is_suspect && !owner->is_suspect)))
            owner = need;
    found->name = owner ? owner->name : NULL;
    found->other = NULL;
    for (const Need *need = needs; owner && need < end; need++)
        if (need->name != owner->name && range_holds(on_device(need, need_touched(need)), address))
            found->other = need->name;
    for (size_t k = 0; owner && k < gpupp_holding()->values.count; k++)
        if (range_holds(held_part(owner, &gpupp_holding()->values.items[k]), address))
            found->other = gpupp_holding()->values.items[k].name;
}

static bool run_in_room(Check *check, Judgement *found, Shadow *shadow) {
    const size_t bytes = plan_memory(check, gpupp_device_if_started());
    check->device = gpupp_pool_allocate(check->site->place, bytes);
    if (!check->device) {
        gpupp_make_room_beside_launch(check->site->place);
        check->device = gpupp_pool_allocate(check->site->place, bytes);
    }
    if (!check->device)
        return false;
    const gpupp_findings findings = run_checker(check);
    found->updates_meet |= findings.updates_meet != 0;
    found->is_dependent = findings.conflict != 0;
    found->has_cursor_fallen = findings.conflict == GPUPP_CURSOR_FELL;
    found->reads_old_scratch = findings.conflict == GPUPP_SCRATCH_UNWRITTEN;
    if (found->is_dependent)
        name_conflict(check->layout, findings.conflict, found);
    if (findings.stores_meet && !found->is_dependent)
        *shadow = (Shadow){check->device, bytes};
    else
        gpupp_pool_keep(check->device, bytes);
    return true;
}

bool gpupp_check_iterations(const gpupp_site *site, const gpupp_request *request,
                            const Layout *layout, Judgement *found, Shadow *shadow) {
    Check check = {site,
                   request,
                   layout,
                   gpupp_device_if_started()->stream,
                   .grain = site->checker.grain,
                   .cell_bytes = (site->checker.has_inner_loops ? 2 : 1) * sizeof(uint64_t)};
    find_stretches(&check);
    bool is_bounded = true;
    for (size_t i = 0; i < layout->needs.count; i++)
        is_bounded &= !layout->needs.items[i].is_unbounded;
    const bool has_answer = is_bounded && run_in_room(&check, found, shadow);
    free(check.watched.items);
    free(check.valid.items);
    free(check.backups.items);
    return has_answer;
}

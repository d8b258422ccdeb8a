#include "launch/probe.h"

#include "base/error.h"
#include "base/settings.h"
#include "base/stretches.h"
#include "shape/arithmetic.h"

#include <inttypes.h>
#include <string.h>

enum { BLOCK_THREADS = 64, MOST_BLOCKS = 4096 };

/* Returns how many there are, with those that touch joined. */
static unsigned list_stretches(const Layout *layout, bool only_suspects, gpupp_stretch *table) {
    Range ranges[MOST_PROBED_ARRAYS];
    Stretches stretches = {.items = ranges};
    for (const Need *need = layout->needs.items; need < layout->needs.items + layout->needs.count;
         need++)
        if (need->is_suspect || !only_suspects)
            ranges[stretches.count++] =
                range_moved(only_suspects ? need->written : need_touched(need),
                            need->block ? need->block->shift : 0);
    gpupp_stretches_join(&stretches, 1);
    for (size_t i = 0; i < stretches.count; i++)
        table[i] = (gpupp_stretch){.begin = ranges[i].begin, .end = ranges[i].end};
    return (unsigned)stretches.count;
}

/* One step of a loop has the same tables as the last, so they seldom go up. */
static BackendStatus send_tables(const Layout *layout, Mailbox *mailbox, BackendStream *stream) {
    ProbeTables tables, *device = &mailbox->counters->probe;
    memset(&tables, 0, sizeof tables);
    tables.shadow.watched_count = list_stretches(layout, true, tables.watched);
    tables.shadow.valid_count = list_stretches(layout, false, tables.valid);
    tables.shadow.watched = device->watched;
    tables.shadow.valid = device->valid;
    tables.shadow.reply = &mailbox->replies->verdict;
    if (memcmp((char *)&tables, (char *)&mailbox->sent, sizeof tables) == 0)
        return BACKEND_OK;
    memcpy(&mailbox->sent, &tables, sizeof tables);
    return gpupp_backend.upload(stream, device, &tables, sizeof tables);
}

const gpupp_shadow *gpupp_probe_start(const gpupp_site *site, const gpupp_request *request,
                                      const Layout *layout, gpupp_probe *probe, Mailbox *mailbox) {
    for (size_t i = 0; i < layout->needs.count; i++)
        if (i == MOST_PROBED_ARRAYS || layout->needs.items[i].is_unbounded)
            return NULL;
    BackendStream *stream = gpupp_device_if_started()->stream;
    const LaunchShape shape = {
        {(unsigned)smaller(parts(probe->iterations, BLOCK_THREADS), MOST_BLOCKS), 1, 1},
        .block = {BLOCK_THREADS, 1, 1}};
    if (gpupp_settings()->trace)
        gpupp_say("probe %s iterations=%" PRIu64, site->place, probe->iterations);
    mailbox->replies->verdict = 0;
    request->work->shadow = &mailbox->counters->probe.shadow;
    request->check_arguments[request->check_argument_count + 1] = probe;
    BackendStatus status = send_tables(layout, mailbox, stream);
    if (status == BACKEND_OK)
        status =
            gpupp_backend.launch(stream, &site->checker.kernel, &shape, request->check_arguments);
    gpupp_check(status, site->place, "check the loop's iterations");
    return request->work->shadow;
}

static bool has_verdict(const void *replies) {
    return __atomic_load_n(&((const Replies *)replies)->verdict, __ATOMIC_ACQUIRE) != 0;
}

bool gpupp_probe_passes(const char *place, Mailbox *mailbox) {
    gpupp_await(place, has_verdict, mailbox->replies);
    if (mailbox->replies->verdict == GPUPP_ARRIVED)
        return true;
    mailbox->sent.shadow.reply = NULL; /* the device's copy holds a finding now */
    return false;
}

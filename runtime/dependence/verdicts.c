#include "dependence/verdicts.h"

#include "base/device.h"
#include "base/error.h"
#include "base/held.h"
#include "base/stretches.h"
#include "memory/coherence/listed.h"

#include <stdlib.h>

enum { LARGEST_KEPT_COPY = 1024 };

static void append(Key *key, const void *bytes, size_t size) {
    LIST_RESERVE(*key, key->count + size);
    memcpy(key->items + key->count, bytes, size);
    key->count += size;
}

Key gpupp_verdict_key(const gpupp_site *site, const gpupp_request *request, const Layout *layout,
                      bool has_overlap) {
    Key key = {0};
    append(&key, &has_overlap, sizeof has_overlap);
    append(&key, &request->needs_check, sizeof request->needs_check);
    for (size_t i = 0;
         i < (has_overlap ? request->check_argument_count : site->checker.arguments_alone); i++)
        append(&key, request->check_arguments[i + 1], request->check_argument_sizes[i + 1]);
    for (size_t i = 0; i < request->array_count; i++)
        append(&key, &layout->needs.items[i].is_suspect, sizeof(bool));
    for (size_t i = 0; has_overlap && i < gpupp_holding()->values.count; i++)
        append(&key, &gpupp_holding()->values.items[i].range, sizeof(Range));
    return key;
}

static bool steers(const Need *need, bool has_overlap) {
    return need->steering & (has_overlap ? GPUPP_STEERS : GPUPP_STEERS_ALONE);
}

static bool is_kept_in_key(const Layout *layout, const Need *need) {
    return need->home == HOME_HOST && !need->is_linked && !group_of(layout, need)->stays &&
           range_is_empty(need->written) && !range_is_empty(need->read) &&
           range_size(need->read) <= LARGEST_KEPT_COPY;
}

void gpupp_verdict_add_copies(Key *key, const Layout *layout, bool has_overlap) {
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        if (!steers(need, has_overlap) || !is_kept_in_key(layout, need))
            continue;
        const size_t size = range_size(need->read);
        const size_t header[] = {i, need->read.begin - need->pointer, size};
        append(key, header, sizeof header);
        LIST_RESERVE(*key, key->count + size);
        const BackendStatus status =
            gpupp_backend.download(gpupp_device_if_started()->stream, key->items + key->count,
                                   (void *)(need->read.begin + need->block->shift), size);
        gpupp_check(status, layout->place, "check the loop's iterations");
        gpupp_check(gpupp_device_try_wait(), layout->place, "check the loop's iterations");
        key->count += size;
    }
}

bool gpupp_verdict_recall(Verdicts *verdicts, const Key *key, Judgement *found) {
    bool is_known = false;
    pthread_mutex_lock(&verdicts->lock);
    for (const Verdict *verdict = verdicts->recent;
         verdict < verdicts->recent + REMEMBERED_VERDICTS && !is_known; verdict++) {
        is_known = verdict->seal && gpupp_seal_is_intact(verdict->seal) &&
                   verdict->key.count == key->count &&
                   memcmp(verdict->key.items, key->items, key->count) == 0;
        if (is_known)
            *found = verdict->found;
    }
    pthread_mutex_unlock(&verdicts->lock);
    return is_known;
}

/* Null if the user's own kernels could change some of it. */
static Seal *seal_steering(const Layout *layout, bool has_overlap) {
    Stretches sealed = {0};
    bool is_exposed = false;
    for (const Need *need = layout->needs.items; need < layout->needs.items + layout->needs.count;
         need++) {
        if (!steers(need, has_overlap) || is_kept_in_key(layout, need))
            continue;
        is_exposed |= need->home == HOME_DEVICE ||
                      (need->home == HOME_LISTED && need->block->listing->is_exposed);
        LIST_ADD(sealed, need_touched(need));
    }
    gpupp_stretches_join(&sealed, 1);
    Seal *seal = is_exposed ? NULL : gpupp_seal_new(sealed.items, sealed.count);
    free(sealed.items);
    return seal;
}

void gpupp_verdict_remember(Verdicts *verdicts, Key *key, const Layout *layout, Judgement found) {
    Verdict made = {*key, seal_steering(layout, found.has_overlap), found};
    *key = (Key){0};
    pthread_mutex_lock(&verdicts->lock);
    Verdict *slot = verdicts->recent;
    while (slot < verdicts->recent + REMEMBERED_VERDICTS && slot->seal &&
           gpupp_seal_is_intact(slot->seal))
        slot++;
    if (slot == verdicts->recent + REMEMBERED_VERDICTS)
        slot = &verdicts->recent[verdicts->next++ % REMEMBERED_VERDICTS];
    const Verdict old = *slot;
    *slot = made;
    pthread_mutex_unlock(&verdicts->lock);
    free(old.key.items);
    gpupp_seal_free(old.seal);
}

/* The slow halves of the guards in <gpupp/abi/residency.h>. */
#include "memory/host/guards.h"

#include "base/device.h"
#include "base/error.h"
#include "memory/blocks/kept.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/copies.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/sharing.h"
#include "memory/host/unseen.h"
#include "track/address_space.h"
#include "track/allocations.h"

#include <gpupp/abi/host.h>

#include <errno.h>
#include <limits.h>
#include <printf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A host loop whose guard could not be hoisted meets it once per element. So after a few misses on
 * one block each takes more than it was asked for: a gibibyte then needs some 500 copies. */
enum { EXACT_MISSES = 8, MARGIN_PER_SQUARED_MISS = 16, MOST_MISSES = 1 << 20 };
enum { EXPECTED_MISSES = 1 << 16 };

static bool has_work(const Block *block, Range range, int access) {
    Range found;
    range = range_common(range, block->host);
    if (access == GPUPP_HOST_READS)
        return gpupp_spans_next(&block->spans, &range, DEVICE_NEWER, &found);
    return !gpupp_spans_all(&block->spans, range, HOST_NEWER);
}

/* A program that has its updates moves just what they name, so its stores get no margin for long.
 */
static Range with_read_ahead(const Block *block, Range range, int access) {
    const bool is_expected =
        block->listing && block->listing->has_updates &&
        (access == GPUPP_HOST_OVERWRITES || !has_work(block, range, GPUPP_HOST_READS));
    size_t misses = block->misses - (is_expected ? lesser(block->misses, EXPECTED_MISSES) : 0);
    size_t margin = misses > EXACT_MISSES ? MARGIN_PER_SQUARED_MISS * misses * misses : 0;
    return range_common(range_widened(range, margin), block->host);
}

/* Rows that went up together come back together, once the host is seen to walk through them. */
static void add_fellow_rows(Copies *copies, Slab *slab) {
    if (slab->count == 1 || slab->misses > EXACT_MISSES)
        return;
    if (++slab->misses <= EXACT_MISSES)
        return;
    for (size_t i = 0; i < slab->count; i++)
        if (slab->blocks[i].is_live)
            gpupp_copies_refresh(copies, slab->blocks[i].name, &slab->blocks[i],
                                 slab->blocks[i].host);
}

void gpupp_prepare_for_host(const Table *table, Range range, int access, const char *place) {
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_HOST_ACCESS, .place = place};
    Range rest = range, affected = {0};
    for (Block *block; (block = gpupp_table_next(table, &rest));) {
        if (!has_work(block, range, access))
            continue;
        block->misses += block->misses < MOST_MISSES;
        Range wider = with_read_ahead(block, range, access);
        affected = range_hull(affected, wider);
        if (access == GPUPP_HOST_OVERWRITES)
            gpupp_spans_set(&block->spans, range_common(range, block->host), HOST_NEWER);
        else
            add_fellow_rows(&copies, block->slab);
        gpupp_copies_refresh(&copies, block->name, block, wider);
    }
    gpupp_copies_run(&copies);
    if (access != GPUPP_HOST_READS)
        gpupp_table_host_writes(table, affected);
}

static bool is_quiet(Span span, Range range, int access) {
    return range_contains(span.range, range) &&
           (access == GPUPP_HOST_READS ? span.state != DEVICE_NEWER : span.state == HOST_NEWER);
}

/* See Listing.awaits_update. */
static void keep_hosts_copy(Block *section, Range range, const char *place) {
    Range rest = range_common(range, section->host), found;
    while (gpupp_spans_next(&section->spans, &rest, DEVICE_NEWER, &found)) {
        char *buffer = gpupp_need(place, malloc(range_size(found)));
        Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_HOST_ACCESS, .place = place};
        gpupp_copies_add_buffer(&copies, section->name, section, found, buffer);
        gpupp_copies_run(&copies);
        for (size_t i = 0; i < range_size(found); i++)
            if (buffer[i] != ((const char *)found.begin)[i]) {
                gpupp_spans_set(&section->listing->doubts,
                                (Range){found.begin + i, found.begin + i + 1}, DEVICE_NEWER);
                section->listing->doubt_place = place;
            }
        gpupp_spans_set(&section->spans, found, HOST_NEWER);
        free(buffer);
    }
}

static Range guard_in(const Table *table, const char *place, Range range, int access) {
    Span span = gpupp_table_span_at(table, range.begin);
    if (is_quiet(span, range, access))
        return span.range;
    int saved_errno = errno;
    Range rest = range;
    for (Block *block; access != GPUPP_HOST_OVERWRITES && (block = gpupp_table_next(table, &rest));)
        if (block->listing && block->listing->awaits_update)
            keep_hosts_copy(block, range, place);
    gpupp_prepare_for_host(table, range, access, place);
    errno = saved_errno;
    return (Range){gpupp_table_span_at(table, range.begin).range.begin,
                   gpupp_table_span_at(table, range.end - 1).range.end};
}

static Range guard_listed(const char *place, Range range, int access) {
    gpupp_listed_lock();
    Range quiet = guard_in(gpupp_listed(), place, range, access);
    if (access != GPUPP_HOST_READS)
        gpupp_sharing_host_writes(range);
    gpupp_listed_unlock();
    return quiet;
}

/* Returns a range around it that is as ready for the access. */
static Range guard(const char *place, Range range, int access) {
    /* The host's copy of a row table is always the newest, so it looks ready for a write. */
    Range rest = access != GPUPP_HOST_READS && gpupp_kept_any() ? range : (Range){0};
    for (Block *block; (block = gpupp_table_next(gpupp_automatic(), &rest));)
        block_disturb(block, KEPT_AS_IS);
    Range quiet = guard_in(gpupp_automatic(), place, range, access);
    return GPUPP_LISTS_DATA ? range_common(quiet, guard_listed(place, range, access)) : quiet;
}

static gpupp_bytes as_bytes(Range range) {
    return (gpupp_bytes){(long)range.begin, (long)range.end};
}

void gpupp_guard_range(const char *place, int slot, long begin, long end, int access) {
    Range range = {address_plus(0, begin), address_plus(0, end)};
    if (range_is_empty(range))
        return;
    Range quiet = guard(place, range, access);
    gpupp_automatic_quiet()->bytes[access != GPUPP_HOST_READS][slot] = as_bytes(quiet);
}

/* The bounds of objects on the stack are not known. */
static void guard_listed_stack(const char *place, int access) {
    gpupp_listed_lock();
    Range rest = EVERYTHING;
    for (const Block *section; (section = gpupp_table_next(gpupp_listed(), &rest));)
        if (gpupp_is_on_stack(section->host.begin))
            guard_listed(place, section->host, access);
    gpupp_listed_unlock();
}

void gpupp_guard_object(const char *place, int slot, long address, int access) {
    bool may_have_work = address && (access != GPUPP_HOST_READS || GPUPP_MAY_BE_NEWER);
    if (may_have_work && gpupp_is_on_stack((uintptr_t)address)) {
        guard_listed_stack(place, access);
    } else if (may_have_work) {
        Range objects = gpupp_objects_at((uintptr_t)address);
        if (!range_is_empty(objects))
            guard(place, objects, access);
        else if (gpupp_image_part_at((uintptr_t)address) != IMAGE_CONSTANTS)
            gpupp_guard_everything(place, access);
    }
    gpupp_automatic_quiet()->objects[access][slot] = address;
}

/* A hoisted guard's pointer may be anything, if the code does not get as far as using it. */
static bool read_newest(const char *place, void *to, Range from) {
    gpupp_will_read(place, (void *)from.begin, (long)range_size(from));
    if (!gpupp_is_surely_readable(from))
        return gpupp_read_safely(to, from);
    memcpy(to, (void *)from.begin, range_size(from));
    return true;
}

/* Without memcpy, which a sanitizer would check. */
static unsigned long load_bytes(Range from) {
    unsigned long value = 0;
    while (from.end > from.begin)
        value = value << CHAR_BIT | *(const volatile unsigned char *)--from.end;
    return value;
}

unsigned long gpupp_peek_slowly(int slot, long address, int size) {
    Range from = range_at((void *)address, (size_t)size);
    if (range_is_empty(from))
        return 0;
    if (gpupp_is_within(&gpupp_watched.quiet.peeks[slot], (long)from.begin, (long)from.end))
        return load_bytes(from);
    Range quiet = guard(NULL, from, GPUPP_HOST_READS);
    Range pages = {from.begin / SMALLEST_PAGE * SMALLEST_PAGE, round_up(from.end, SMALLEST_PAGE)};
    unsigned long value = 0;
    if (read_newest(NULL, &value, from))
        gpupp_automatic_quiet()->peeks[slot] = as_bytes(range_common(quiet, pages));
    return value;
}

void gpupp_guard_string(const char *place, long address) {
    char part[64];
    Range next = {(uintptr_t)address, round_up((uintptr_t)address + 1, sizeof part)};
    gpupp_listed_lock();
    const uintptr_t end =
        greater(gpupp_is_on_stack(next.begin) ? 0 : gpupp_table_hull(gpupp_automatic()).end,
                gpupp_table_hull(gpupp_listed()).end);
    gpupp_listed_unlock();
    while (GPUPP_MAY_BE_NEWER && next.begin < end && read_newest(place, part, next) &&
           !memchr(part, '\0', range_size(next)))
        next = (Range){next.end, next.end + sizeof part};
}

/* NOLINTBEGIN(bugprone-branch-clone): the types differ */
static void guard_argument(const char *place, int type, va_list *values) {
    const int kind = type & ~PA_FLAG_MASK;
    if (type & PA_FLAG_PTR)
        gpupp_will_write(place, va_arg(*values, void *), sizeof(long));
    else if (kind == PA_STRING)
        gpupp_will_read_string(place, va_arg(*values, const char *));
    else if (kind != PA_DOUBLE && kind != PA_FLOAT)
        (void)va_arg(*values, long); /* every smaller one takes up as much */
    else if (type & PA_FLAG_LONG_DOUBLE)
        (void)va_arg(*values, long double);
    else
        (void)va_arg(*values, double);
}
/* NOLINTEND(bugprone-branch-clone) */

void gpupp_guard_format(const char *place, const char *format, va_list values) {
    enum { MOST_VALUES = 64 };
    int types[MOST_VALUES];
    const size_t count =
        parse_printf_format(gpupp_will_read_string(place, format), MOST_VALUES, types);
    va_list rest;
    va_copy(rest, values);
    for (size_t i = 0; i < count && i < MOST_VALUES; i++) {
        if (types[i] == PA_WSTRING)
            gpupp_will_read_anything(place);
        guard_argument(place, types[i], &rest);
    }
    va_end(rest);
    if (count > MOST_VALUES)
        gpupp_will_write_anything(place);
}

void gpupp_guard_stream(const char *place, void *stream) {
    int saved_errno = errno;
    if (!stream || fileno(stream) < 0)
        gpupp_flush(place);
    errno = saved_errno;
}

void gpupp_guard_everything(const char *place, int access) {
    int saved_errno = errno;
    if (access == GPUPP_HOST_READS) {
        gpupp_fetch(gpupp_automatic(), EVERYTHING, place, COPY_FOR_UNSEEN_CODE);
        gpupp_watched.may_be_newer = false;
    } else {
        gpupp_automatic_evict(EVERYTHING, place, COPY_FOR_UNSEEN_CODE);
    }
    guard_listed(place, EVERYTHING, access);
    errno = saved_errno;
}

/* A block that holds several rows also holds the allocator's headers between them, and free is
 * about to change those. */
static void forget_heap_block(const char *place, Range freed) {
    const Block *block = table_first(gpupp_automatic(), freed);
    if (block && !range_contains(freed, block->host)) {
        Range around = range_common(range_widened(freed, HEAP_GAP_LIMIT), block->host);
        gpupp_table_host_writes(gpupp_automatic(), freed);
        gpupp_prepare_for_host(gpupp_automatic(), around, GPUPP_HOST_WRITES, place);
    }
    gpupp_automatic_forget(freed);
}

void gpupp_guard_release(const char *place, long address, int keeps_values) {
    if (!address)
        return;
    int saved_errno = errno;
    memset(gpupp_watched.quiet.peeks, 0, sizeof gpupp_watched.quiet.peeks);
    Range block;
    const bool is_known = gpupp_heap_block_at((void *)address, &block);
    if (is_known)
        guard_listed(place, block, keeps_values ? GPUPP_HOST_WRITES : GPUPP_HOST_OVERWRITES);
    if (!is_known)
        gpupp_automatic_evict(EVERYTHING, place, COPY_FOR_UNSEEN_CODE);
    else if (keeps_values)
        gpupp_automatic_evict(block, place, COPY_FOR_HOST_ACCESS);
    else
        forget_heap_block(place, block);
    errno = saved_errno;
}

void gpupp_will_read_clock(const char *place) {
    int saved_errno = errno;
    if (gpupp_device_if_started())
        gpupp_device_wait(place);
    errno = saved_errno;
}

/* What FILE.host.c calls so that data may stay on the device between launches. Included by host.h,
 * under the same rules.
 *
 * Each thread has its own automatic data. Host code without guards may run only while its thread
 * has none, which gpupp_flush ensures. Stack memory but for GPUPP_LOCAL, thread-local memory,
 * scalar variables and shared mappings are never automatic data, so they need a guard only if they
 * may be listed. Guards keep listed data coherent too, but a flush leaves it on the device: code
 * without guards gets it through gpupp_hand_over.
 *
 * No guard faults, whatever the address, and none changes errno. `place` is "file.c:line". */
#ifndef GPUPP_ABI_RESIDENCY_H
#define GPUPP_ABI_RESIDENCY_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Not static, which a function that is merely inline may not call. */
#define GPUPP_GUARD extern __inline__ __attribute__((__always_inline__, __gnu_inline__))

enum gpupp_host_access {
    GPUPP_HOST_READS,
    GPUPP_HOST_WRITES,    /* may read and may write */
    GPUPP_HOST_OVERWRITES /* is certain to write every byte, and to read none before that */
};

/* Guards remember, until the next launch, the addresses for which they found nothing to do. Each
 * names one of a few slots for that, so that the guards of one loop do not displace each other. */
enum { GPUPP_SLOTS = 16 };

typedef struct gpupp_quiet_ranges {
    gpupp_bytes bytes[2][GPUPP_SLOTS]; /* for reads, and for writes */
    gpupp_bytes peeks[GPUPP_SLOTS];    /* can also be read without a fault */
    long objects[2][GPUPP_SLOTS];      /* a pointer whose whole object is quiet */
} gpupp_quiet_ranges;

typedef struct gpupp_thread_watch {
    int holds_data, may_be_newer;
    int call_is_guarded;
    unsigned long unseen_call; /* numbers the flush for the unseen code that is running */
    gpupp_quiet_ranges quiet;
} gpupp_thread_watch;

extern __thread gpupp_thread_watch gpupp_watched;
extern int gpupp_has_listed; /* some thread has, now or earlier */

#define GPUPP_LISTS_DATA __atomic_load_n(&gpupp_has_listed, __ATOMIC_RELAXED)
#define GPUPP_HOLDS_DATA (gpupp_watched.holds_data | GPUPP_LISTS_DATA)
#define GPUPP_MAY_BE_NEWER (gpupp_watched.may_be_newer | GPUPP_LISTS_DATA)

/* The guards' slow halves. */
#define GPUPP_SLOW __attribute__((__cold__))
GPUPP_SLOW void gpupp_guard_range(const char *place, int slot, long begin, long end, int access);
GPUPP_SLOW void gpupp_guard_object(const char *place, int slot, long address, int access);
GPUPP_SLOW void gpupp_guard_everything(const char *place, int access);
GPUPP_SLOW void gpupp_guard_unseen(const char *place);
GPUPP_SLOW void gpupp_guard_return(const char *place, unsigned long unseen_call);
void gpupp_guard_string(const char *place, long address);
void gpupp_guard_stream(const char *place, void *stream);
void gpupp_guard_release(const char *place, long address, int keeps_values);
void gpupp_forget_local(long begin, long end);

/* An end that has wrapped round is not in the range. */
GPUPP_GUARD int gpupp_is_within(const gpupp_bytes *gpupp_range, long gpupp_begin, long gpupp_end) {
    return (int)__builtin_expect(gpupp_begin >= gpupp_range->begin &&
                                     (unsigned long)gpupp_end <= (unsigned long)gpupp_range->end,
                                 1);
}

GPUPP_GUARD long gpupp_plus(long gpupp_address, long gpupp_by) {
    return (long)((unsigned long)gpupp_address + (unsigned long)gpupp_by);
}

/* A size below 1 is nothing. The range of a read or a write may be wider than what the code
 * touches, even than the object. A guard holds until the next launch or launching call. Where one
 * expression reads what it overwrites, guard the read first. */
GPUPP_GUARD void gpupp_guard(const char *gpupp_place, int gpupp_slot,
                             const volatile void *gpupp_address, long gpupp_size, int gpupp_how) {
    long gpupp_begin = (long)gpupp_address, gpupp_end = gpupp_plus(gpupp_begin, gpupp_size);
    if (!gpupp_is_within(&gpupp_watched.quiet.bytes[gpupp_how != GPUPP_HOST_READS][gpupp_slot],
                         gpupp_begin, gpupp_end))
        gpupp_guard_range(gpupp_place, gpupp_slot, gpupp_begin, gpupp_end, gpupp_how);
}

#define gpupp_will_read(place, address, size) gpupp_guard(place, 0, address, size, GPUPP_HOST_READS)
#define gpupp_will_write(place, address, size)                                                     \
    gpupp_guard(place, 0, address, size, GPUPP_HOST_WRITES)
#define gpupp_will_overwrite(place, address, size)                                                 \
    gpupp_guard(place, 0, address, size, GPUPP_HOST_OVERWRITES)

/* Anywhere in the object that a pointer points into, or just past. For a heap object this needs
 * gpupp_allocation_tracker; an object that is not known counts as everything. */
GPUPP_GUARD void gpupp_guard_whole(const char *gpupp_place, int gpupp_slot, long gpupp_pointer,
                                   int gpupp_how) {
    if (gpupp_watched.quiet.objects[gpupp_how][gpupp_slot] != gpupp_pointer)
        gpupp_guard_object(gpupp_place, gpupp_slot, gpupp_pointer, gpupp_how);
}

/* Everything is written back, but the device keeps its copies. */
GPUPP_GUARD void gpupp_will_read_anything(const char *gpupp_place) {
    if (GPUPP_MAY_BE_NEWER)
        gpupp_guard_everything(gpupp_place, GPUPP_HOST_READS);
}

GPUPP_GUARD void gpupp_will_write_anything(const char *gpupp_place) {
    if (GPUPP_HOLDS_DATA)
        gpupp_guard_everything(gpupp_place, GPUPP_HOST_WRITES);
}

/* Before unseen code: automatic data is written back and dropped. */
GPUPP_GUARD void gpupp_flush(const char *gpupp_place) {
    gpupp_watched.call_is_guarded = 0;
    if (GPUPP_HOLDS_DATA)
        gpupp_guard_unseen(gpupp_place);
}

/* Bits of `how`, beside GPUPP_HOST_WRITES. */
enum { GPUPP_IS_UPDATED = 4, GPUPP_MAY_GO_UP = 8 };

/* After that flush: the code may use the listed sections in `size` bytes, or with a size of 0, in
 * the object at that address. Those that have a gpu_update are left to it. GPUPP_IS_UPDATED says
 * that one names the object, and GPUPP_MAY_GO_UP that the file has one to the device.
 *
 * Nothing is handed to a callee, given by name or by address, that was declared to have guards. */
void gpupp_hand_over(const char *place, long address, long size, int how, const char *callee,
                     long callee_address);
void gpupp_declare_guarded(const char *name, long address);

#define GPUPP_HAND_OVER(place, pointer, size, how, callee, address)                                \
    GPUPP_IF_LISTED(gpupp_hand_over(place, (long)(pointer), (long)(size), how, callee, address))
#define GPUPP_HAND_OVER_ALL(place, how, callee, address)                                           \
    GPUPP_HAND_OVER(place, 0, __LONG_MAX__, how, callee, address)
#define GPUPP_IF_LISTED(guard) (GPUPP_LISTS_DATA ? (guard) : (void)0)

/* Around the argument of free and realloc. They do not need the tracker. */
GPUPP_GUARD void *gpupp_will_free(const char *gpupp_place, const volatile void *gpupp_pointer) {
    if (GPUPP_HOLDS_DATA)
        gpupp_guard_release(gpupp_place, (long)gpupp_pointer, 0);
    return (void *)(long)gpupp_pointer;
}

GPUPP_GUARD void *gpupp_will_realloc(const char *gpupp_place, const volatile void *gpupp_pointer) {
    if (GPUPP_HOLDS_DATA)
        gpupp_guard_release(gpupp_place, (long)gpupp_pointer, 1);
    return (void *)(long)gpupp_pointer;
}

/* Around an argument that is read as a string. */
GPUPP_GUARD const char *gpupp_will_read_string(const char *gpupp_place,
                                               const volatile void *gpupp_string) {
    if (GPUPP_MAY_BE_NEWER)
        gpupp_guard_string(gpupp_place, (long)gpupp_string);
    return (const char *)(long)gpupp_string;
}

/* Around a FILE *. One that has no file behind it reads or writes memory, so it flushes. */
GPUPP_GUARD void *gpupp_will_use_stream(const char *gpupp_place, void *gpupp_stream) {
    if (gpupp_watched.holds_data)
        gpupp_guard_stream(gpupp_place, gpupp_stream);
    return gpupp_stream;
}

/* Before vprintf and its kin. */
void gpupp_guard_format(const char *place, const char *format, __builtin_va_list values);
#define GPUPP_WILL_PRINT(place, format, values)                                                    \
    GPUPP_IF(1, gpupp_guard_format(place, format, values))

/* Stand in for memset, and for memcpy and memmove. They need no guard, and run on the device where
 * the data is there. That voids earlier guards as a launch does. The second pair keeps those: it
 * writes on the device only what is newer there already. Few bytes are likely to be the host's own
 * business. */

enum { GPUPP_LEAST_BYTES_ON_DEVICE = 1024 };
void *gpupp_memset(const char *place, void *to, int byte, unsigned long size);
void *gpupp_memmove(const char *place, void *to, const void *from, unsigned long size);
void *gpupp_keeping_memset(const char *place, void *to, int byte, unsigned long size);
void *gpupp_keeping_memmove(const char *place, void *to, const void *from, unsigned long size);
#define gpupp_memcpy gpupp_memmove
#define gpupp_keeping_memcpy gpupp_keeping_memmove

/* Before a call that reads a clock: waits for the kernels that are still running. */
void gpupp_will_read_clock(const char *place);

/* A guarded function that launches, or calls one that does, begins with GPUPP_FRAME, and
 * flushes on return unless its caller is guarded too. Such a caller says so with
 * `(gpupp_guarded_call(), f(arguments))`, where the arguments make no launching call. */
typedef struct gpupp_frame {
    const char *return_place;
    int caller_is_guarded;
    unsigned long unseen_call;
} gpupp_frame;

GPUPP_GUARD void gpupp_guarded_call(void) { gpupp_watched.call_is_guarded = 1; }

GPUPP_GUARD gpupp_frame gpupp_frame_enter(const char *gpupp_return_place) {
    gpupp_frame gpupp_entered;
    gpupp_entered.return_place = gpupp_return_place;
    gpupp_entered.caller_is_guarded = gpupp_watched.call_is_guarded;
    gpupp_entered.unseen_call = gpupp_watched.unseen_call;
    gpupp_watched.call_is_guarded = 0;
    return gpupp_entered;
}

GPUPP_GUARD void gpupp_frame_leave(const gpupp_frame *gpupp_left) {
    if (gpupp_left->caller_is_guarded)
        return;
    gpupp_watched.call_is_guarded = 0;
    if (GPUPP_HOLDS_DATA)
        gpupp_guard_return(gpupp_left->return_place, gpupp_left->unseen_call);
}

#define GPUPP_FRAME(return_place)                                                                  \
    const gpupp_frame gpupp_this_frame                                                             \
        __attribute__((__cleanup__(gpupp_frame_leave), __unused__)) =                              \
            gpupp_frame_enter(return_place)

/* Around a pointer that is called. It flushes unless that leads to a function with guards. */
void gpupp_will_call(const char *place, long address, int may_launch);
#define GPUPP_CALLEE(place, pointer) GPUPP_CALLEE_(place, pointer, 0)
#define GPUPP_LAUNCHING_CALLEE(place, pointer) GPUPP_CALLEE_(place, pointer, 1)
#define GPUPP_CALLEE_(place, pointer, may_launch)                                                  \
    (__extension__({                                                                               \
        __auto_type gpupp_callee = (pointer);                                                      \
        if ((may_launch) || GPUPP_HOLDS_DATA)                                                      \
            gpupp_will_call(place, (long)gpupp_callee, may_launch);                                \
        gpupp_callee;                                                                              \
    }))

/* Follows the declaration of an array that host code only subscripts, and then under guards. */
GPUPP_GUARD void gpupp_local_ends(const gpupp_bytes *gpupp_local) {
    if (gpupp_watched.holds_data)
        gpupp_forget_local(gpupp_local->begin, gpupp_local->end);
}

#define GPUPP_LOCAL(array)                                                                         \
    __extension__ const gpupp_bytes gpupp_local_##array                                            \
        __attribute__((__cleanup__(gpupp_local_ends), __unused__)) = {                             \
            (long)(array), (long)(array) + (long)sizeof(array)}

/* A launching function of another file has guards only if gpupp compiled it, which this marks. */
#define GPUPP_HAS_GUARDS(name)                                                                     \
    GPUPP_MAY_HAVE_GUARDS(name);                                                                   \
    const char gpupp_guards_##name = 0
#define GPUPP_MAY_HAVE_GUARDS(name)                                                                \
    extern const char gpupp_guards_##name __attribute__((__weak__, __visibility__("hidden")))
#define GPUPP_FAR_CALL(place, name)                                                                \
    (&gpupp_guards_##name                                                                          \
         ? gpupp_guarded_call()                                                                    \
         : (gpupp_flush(place), GPUPP_HAND_OVER_ALL(place, GPUPP_HOST_WRITES, 0, 0)))

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include "guards.h"

#endif

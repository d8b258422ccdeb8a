/* How FILE.host.c spells the guards of residency.h. Included by that, under the same rules. */
#ifndef GPUPP_ABI_GUARDS_H
#define GPUPP_ABI_GUARDS_H

/* Around an lvalue, which they evaluate once and stand for. */
#define GPUPP_READ(place, slot, lvalue) GPUPP_GUARDED_(place, slot, lvalue, GPUPP_HOST_READS)
#define GPUPP_WRITE(place, slot, lvalue) GPUPP_GUARDED_(place, slot, lvalue, GPUPP_HOST_WRITES)
#define GPUPP_OVERWRITE(place, slot, lvalue)                                                       \
    GPUPP_GUARDED_(place, slot, lvalue, GPUPP_HOST_OVERWRITES)

#define GPUPP_GUARDED_(place, slot, lvalue, access)                                                \
    (*__extension__({                                                                              \
        __auto_type gpupp_at = &(lvalue);                                                          \
        gpupp_guard(place, slot, (const void *)(long)gpupp_at, (long)sizeof *gpupp_at, access);    \
        gpupp_at;                                                                                  \
    }))

/* GPUPP_STORE_TO(lvalue) = GPUPP_STORED(place, how, value) guards the store once the value is
 * known. The first opens a block that the second closes. */
/* clang-format off */
#define GPUPP_STORE_TO(lvalue) __extension__({ __auto_type gpupp_to = &(lvalue); *gpupp_to
#define GPUPP_STORED(place, how, value)                                                            \
    __extension__({                                                                                \
        __auto_type gpupp_value = ((void)0, (value));                                              \
        gpupp_guard(place, 0, (const void *)(long)gpupp_to, (long)sizeof *gpupp_to, how);          \
        gpupp_value;                                                                               \
    }); })
/* clang-format on */

/* The value of a launching call, after which some guards run again. */
#define GPUPP_THEN(call, guards)                                                                   \
    __extension__({                                                                                \
        __auto_type gpupp_result = call;                                                           \
        guards;                                                                                    \
        gpupp_result;                                                                              \
    })

/* Before a loop, a macro or a call: bytes [begin, end) from a pointer, the object that it points
 * into, or the string at an offset. While the thread has no data, they evaluate nothing. */
#define GPUPP_WILL_READ(place, slot, pointer, begin, end)                                          \
    GPUPP_IF(1, gpupp_guard_bytes(place, slot, (long)(pointer), begin, end, GPUPP_HOST_READS))
#define GPUPP_WILL_WRITE(place, slot, pointer, begin, end)                                         \
    GPUPP_IF(1, gpupp_guard_bytes(place, slot, (long)(pointer), begin, end, GPUPP_HOST_WRITES))
#define GPUPP_WILL_OVERWRITE(place, slot, pointer, begin, end)                                     \
    GPUPP_IF(1, gpupp_guard_bytes(place, slot, (long)(pointer), begin, end, GPUPP_HOST_OVERWRITES))
#define GPUPP_WILL_READ_OBJECT(place, slot, pointer)                                               \
    GPUPP_IF(1, gpupp_guard_whole(place, slot, (long)(pointer), GPUPP_HOST_READS))
#define GPUPP_WILL_WRITE_OBJECT(place, slot, pointer)                                              \
    GPUPP_IF(1, gpupp_guard_whole(place, slot, (long)(pointer), GPUPP_HOST_WRITES))
#define GPUPP_WILL_READ_STRING(place, pointer, offset)                                             \
    GPUPP_IF(1, gpupp_guard_string(place, gpupp_offset((long)(pointer), offset)))
#define GPUPP_IF(condition, guard) (GPUPP_HOLDS_DATA && (condition) ? (guard) : (void)0)

/* The newest value of an integer or a pointer in memory; 0 if that cannot be read. */
#define GPUPP_PEEK(type, slot, pointer, offset)                                                    \
    (type) gpupp_peek(slot, gpupp_plus((long)(pointer), (long)(offset)), (int)sizeof(type))

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define GPUPP_IS_SANITIZED 1
#elif defined(__has_feature)
#define GPUPP_IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define GPUPP_IS_SANITIZED 0
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

GPUPP_SLOW unsigned long gpupp_peek_slowly(int slot, long address, int size);

/* The code itself may never make this load, so a sanitizer must not see it, nor a compiler warn.
 * The low bytes come first on every GPU's host. */
GPUPP_GUARD unsigned long gpupp_peek(int gpupp_slot, long gpupp_address, int gpupp_size) {
    unsigned long gpupp_value = 0;
    if (GPUPP_IS_SANITIZED ||
        !gpupp_is_within(&gpupp_watched.quiet.peeks[gpupp_slot], gpupp_address,
                         gpupp_plus(gpupp_address, gpupp_size)))
        return gpupp_peek_slowly(gpupp_slot, gpupp_address, gpupp_size);
    __asm__("" : "+r"(gpupp_address));
    __builtin_memcpy(&gpupp_value, (const void *)gpupp_address, (unsigned long)gpupp_size);
    return gpupp_value;
}

/* The arithmetic of those bounds, which neither overflows nor traps. */
__extension__ typedef __int128 gpupp_wide;

GPUPP_GUARD gpupp_wide gpupp_least(gpupp_wide gpupp_a, gpupp_wide gpupp_b) {
    return gpupp_a < gpupp_b ? gpupp_a : gpupp_b;
}

GPUPP_GUARD gpupp_wide gpupp_greatest(gpupp_wide gpupp_a, gpupp_wide gpupp_b) {
    return gpupp_a > gpupp_b ? gpupp_a : gpupp_b;
}

GPUPP_GUARD gpupp_wide gpupp_choose(int gpupp_test, gpupp_wide gpupp_a, gpupp_wide gpupp_b) {
    return gpupp_test ? gpupp_a : gpupp_b;
}

GPUPP_GUARD gpupp_wide gpupp_quotient(gpupp_wide gpupp_a, gpupp_wide gpupp_b) {
    return gpupp_b ? gpupp_a / gpupp_b : 0;
}

GPUPP_GUARD gpupp_wide gpupp_remainder(gpupp_wide gpupp_a, gpupp_wide gpupp_b) {
    return gpupp_b ? gpupp_a % gpupp_b : 0;
}

GPUPP_GUARD gpupp_wide gpupp_floor_divide(gpupp_wide gpupp_a, gpupp_wide gpupp_b) {
    return gpupp_quotient(gpupp_a, gpupp_b) -
           (gpupp_remainder(gpupp_a, gpupp_b) != 0 && (gpupp_a < 0) != (gpupp_b < 0));
}

GPUPP_GUARD gpupp_wide gpupp_power_of_two(gpupp_wide gpupp_a) {
    return (gpupp_wide)1 << gpupp_least(gpupp_greatest(gpupp_a, 0), 64);
}

/* Stops at the ends of the address space. */
GPUPP_GUARD long gpupp_offset(long gpupp_address, gpupp_wide gpupp_by) {
    return (long)gpupp_least(gpupp_greatest(gpupp_address + gpupp_by, 0), 1L << 60);
}

GPUPP_GUARD void gpupp_guard_bytes(const char *gpupp_place, int gpupp_slot, long gpupp_address,
                                   gpupp_wide gpupp_from, gpupp_wide gpupp_until, int gpupp_how) {
    if ((long)gpupp_from != gpupp_from || (long)gpupp_until != gpupp_until ||
        !gpupp_is_within(&gpupp_watched.quiet.bytes[gpupp_how != GPUPP_HOST_READS][gpupp_slot],
                         gpupp_plus(gpupp_address, (long)gpupp_from),
                         gpupp_plus(gpupp_address, (long)gpupp_until)))
        gpupp_guard_range(gpupp_place, gpupp_slot, gpupp_offset(gpupp_address, gpupp_from),
                          gpupp_offset(gpupp_address, gpupp_until), gpupp_how);
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

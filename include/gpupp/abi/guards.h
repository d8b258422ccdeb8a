/* How FILE.host.c spells the guards of residency.h. Included by that, under the same rules. */
#ifndef GPUPP_ABI_GUARDS_H
#define GPUPP_ABI_GUARDS_H

/* Around an lvalue, which they evaluate once and stand for. */
#define GPUPP_READ(place, lvalue) GPUPP_GUARDED_(place, lvalue, GPUPP_HOST_READS)
#define GPUPP_WRITE(place, lvalue) GPUPP_GUARDED_(place, lvalue, GPUPP_HOST_WRITES)
#define GPUPP_OVERWRITE(place, lvalue) GPUPP_GUARDED_(place, lvalue, GPUPP_HOST_OVERWRITES)

#define GPUPP_GUARDED_(place, lvalue, access)                                                      \
    (*__extension__({                                                                              \
        __auto_type gpupp_at = &(lvalue);                                                          \
        gpupp_guard(place, (const void *)(long)gpupp_at, (long)sizeof *gpupp_at, access);          \
        gpupp_at;                                                                                  \
    }))

/* GPUPP_STORE_TO(lvalue) = GPUPP_STORED(place, value), where the value launches. The first opens a
 * block that the second closes. */
/* clang-format off */
#define GPUPP_STORE_TO(lvalue) __extension__({ __auto_type gpupp_to = &(lvalue); *gpupp_to
#define GPUPP_STORED(place, value)                                                                 \
    __extension__({                                                                                \
        __auto_type gpupp_value = ((void)0, (value));                                              \
        gpupp_will_write(place, (const void *)(long)gpupp_to, (long)sizeof *gpupp_to);                                 \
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
#define GPUPP_WILL_READ(place, pointer, begin, end)                                                \
    GPUPP_IF(1, gpupp_guard_bytes(place, (long)(pointer), begin, end, GPUPP_HOST_READS))
#define GPUPP_WILL_WRITE(place, pointer, begin, end)                                               \
    GPUPP_IF(1, gpupp_guard_bytes(place, (long)(pointer), begin, end, GPUPP_HOST_WRITES))
#define GPUPP_WILL_OVERWRITE(place, pointer, begin, end)                                           \
    GPUPP_IF(1, gpupp_guard_bytes(place, (long)(pointer), begin, end, GPUPP_HOST_OVERWRITES))
#define GPUPP_WILL_READ_OBJECT(place, pointer)                                                     \
    GPUPP_IF(1, gpupp_will_read_object(place, (const void *)(long)(pointer)))
#define GPUPP_WILL_WRITE_OBJECT(place, pointer)                                                    \
    GPUPP_IF(1, gpupp_will_write_object(place, (const void *)(long)(pointer)))
#define GPUPP_WILL_READ_STRING(place, pointer, offset)                                             \
    GPUPP_IF(1, gpupp_guard_string(place, gpupp_offset((long)(pointer), offset)))
#define GPUPP_IF(condition, guard) (gpupp_watched.holds_data && (condition) ? (guard) : (void)0)

/* The newest value of an integer or a pointer in memory; 0 if that cannot be read. */
#define GPUPP_PEEK(type, pointer, offset)                                                          \
    (type) gpupp_peek(gpupp_offset((long)(pointer), offset), (int)sizeof(type))

#ifdef __cplusplus
extern "C" {
#endif

unsigned long gpupp_peek(long address, int size);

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

GPUPP_GUARD void gpupp_guard_bytes(const char *gpupp_place, long gpupp_address,
                                   gpupp_wide gpupp_from, gpupp_wide gpupp_until, int gpupp_how) {
    long gpupp_begin = gpupp_offset(gpupp_address, gpupp_from);
    gpupp_guard(gpupp_place, (const void *)gpupp_begin,
                gpupp_offset(gpupp_address, gpupp_until) - gpupp_begin, gpupp_how);
}

#ifdef __cplusplus
}
#endif

#endif

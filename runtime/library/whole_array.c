/* gpupp_sum and its kin: picks the loop for a type, and where it runs. */
#include "whole_array_loops.h"

#include <gpupp.h>
#include <gpupp/abi/host.h>
#include <gpupp/abi/library.h>

typedef struct {
    const void *elements;
    long count;
    size_t size;
    bool is_signed;
} Array;

/* Call it right before a loop, which may then leave the caller's automatic data where it is. */
static bool begin_loop(Array array) {
    size_t bytes = 0;
    bool is_on_device = array.count > 0 &&
                        !__builtin_mul_overflow((size_t)array.count, array.size, &bytes) &&
                        gpupp_is_on_device(array.elements, bytes);
    gpupp_guarded_call();
    return is_on_device;
}

/* A loop that was built without guards leaves the announcement unread. */
static void end_loop(void) { gpupp_watched.call_is_guarded = 0; }

static uint64_t sign_bit(Array array) {
    return array.is_signed ? (uint64_t)1 << (CHAR_BIT * array.size - 1) : 0;
}

static uint64_t sum_of_integers(Array array) {
    /* Flipping the sign bit adds its value to each element. */
    uint64_t flip = array.size < sizeof(uint64_t) && array.count > 0 ? sign_bit(array) : 0;
    uint64_t sum = 0;
    bool on_device = begin_loop(array);
    switch (array.size) {
    case 1: sum = gpupp_sum_8(array.elements, array.count, (uint8_t)flip, on_device); break;
    case 2: sum = gpupp_sum_16(array.elements, array.count, (uint16_t)flip, on_device); break;
    case 4: sum = gpupp_sum_32(array.elements, array.count, (uint32_t)flip, on_device); break;
    default: sum = gpupp_sum_64(array.elements, array.count, on_device); break;
    }
    end_loop();
    return sum - flip * (uint64_t)array.count;
}

static double sum_of_reals(Array array) {
    bool on_device = begin_loop(array);
    double sum = array.size == sizeof(float)
                     ? gpupp_sum_floats(array.elements, array.count, on_device)
                     : gpupp_sum_doubles(array.elements, array.count, on_device);
    end_loop();
    return sum;
}

static Least search_integers(Array array, bool wants_largest) {
    uint64_t flip = wants_largest ? ~sign_bit(array) : sign_bit(array);
    Least found;
    bool on_device = begin_loop(array);
    switch (array.size) {
    case 1: found = gpupp_least_8(array.elements, array.count, (uint8_t)flip, on_device); break;
    case 2: found = gpupp_least_16(array.elements, array.count, (uint16_t)flip, on_device); break;
    case 4: found = gpupp_least_32(array.elements, array.count, (uint32_t)flip, on_device); break;
    default: found = gpupp_least_64(array.elements, array.count, flip, on_device); break;
    }
    end_loop();
    found.bits = (found.bits ^ flip) & (UINT64_MAX >> CHAR_BIT * (sizeof(uint64_t) - array.size));
    return found;
}

static Least search_reals(Array array, bool wants_largest) {
    float sign = wants_largest ? -1 : 1;
    bool on_device = begin_loop(array);
    Least found = array.size == sizeof(float)
                      ? gpupp_least_float(array.elements, array.count, sign, on_device)
                      : gpupp_least_double(array.elements, array.count, sign, on_device);
    end_loop();
    found.real *= sign;
    return found;
}

#define IS_REAL(type) _Generic((type)0, float: true, double: true, default: false)
#define ARRAY(type, smallest) ((Array){a, n, sizeof(type), (smallest) != 0})
#define SEARCH(type, smallest)                                                                     \
    (IS_REAL(type) ? search_reals : search_integers)(ARRAY(type, smallest), wants_largest)

#define DEFINE(unused, name, type, sum, smallest, largest)                                         \
    sum gpupp_sum_of_##name(const type *a, long n) {                                               \
        return IS_REAL(type) ? (sum)sum_of_reals(ARRAY(type, smallest))                            \
                             : (sum)sum_of_integers(ARRAY(type, smallest));                        \
    }                                                                                              \
    type gpupp_extreme_of_##name(const type *a, long n, int wants_largest) {                       \
        Least found = SEARCH(type, smallest);                                                      \
        return IS_REAL(type) ? (type)found.real : (type)found.bits;                                \
    }                                                                                              \
    long gpupp_place_of_##name(const type *a, long n, int wants_largest) {                         \
        return n < 1 ? -1 : SEARCH(type, smallest).place;                                          \
    }

GPUPP_ELEMENT_TYPES_(DEFINE, )

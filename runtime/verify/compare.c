#include "verify/compare.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double float_tolerance = 1e-4;
static const double double_tolerance = 1e-9;

enum { FRACTION_BITS = DBL_MANT_DIG - 1 };

typedef struct {
    ptrdiff_t index;            /* of the element */
    const gpupp_numbers *group; /* in the element */
    size_t nth;                 /* in the group */
    size_t at;                  /* in the compared bytes */
} Number;

/* Moves to the next number that lies wholly in the compared bytes. */
static bool next_number(const Comparison *comparison, Number *number) {
    const gpupp_element *element = comparison->element;
    const ptrdiff_t size = (ptrdiff_t)element->size;
    const ptrdiff_t bytes = (ptrdiff_t)comparison->bytes;
    if (number->group)
        number->nth++;
    else
        *number = (Number){.index = comparison->start / size - 1, .group = element->numbers};
    while (number->index * size - comparison->start < bytes) {
        if (number->nth >= number->group->count) {
            number->nth = 0;
            if (++number->group == element->numbers + element->numbers_count)
                *number = (Number){.index = number->index + 1, .group = element->numbers};
            continue;
        }
        ptrdiff_t at = number->index * size - comparison->start +
                       (ptrdiff_t)(number->group->offset + number->nth * number->group->size);
        number->at = (size_t)at;
        if (at >= 0 && at + (ptrdiff_t)number->group->size <= bytes)
            return true;
        number->nth++;
    }
    return false;
}

static bool is_floating(const gpupp_numbers *group) {
    return group->kind == GPUPP_FLOATING &&
           (group->size == sizeof(float) || group->size == sizeof(double));
}

static double floating_at(const char *bytes, size_t size) {
    union {
        float narrow;
        double wide;
    } value;
    memcpy(&value, bytes, size);
    return size == sizeof(float) ? value.narrow : value.wide;
}

/* Cancellation makes a small result inherit the error of its larger operands, so errors are also
 * measured against this: the geometric mean of the host's numbers, which no outlier sways. */
static double typical_magnitude(const Comparison *comparison) {
    uint64_t exponents = 0;
    uint64_t count = 0;
    for (Number number = {0}; next_number(comparison, &number);) {
        if (!is_floating(number.group))
            continue;
        double magnitude = fabs(floating_at(comparison->on_host + number.at, number.group->size));
        uint64_t bits = 0;
        memcpy(&bits, &magnitude, sizeof bits);
        if (isnormal(magnitude)) {
            exponents += bits >> FRACTION_BITS;
            count++;
        }
    }
    uint64_t bits = count ? exponents / count << FRACTION_BITS : 0;
    double typical = 0;
    memcpy(&typical, &bits, sizeof typical);
    return typical;
}

static double larger_of(double a, double b) { return a > b ? a : b; }

static bool agree(const Comparison *comparison, const Number *number, double typical) {
    const char *on_host = comparison->on_host + number->at;
    const char *from_device = comparison->from_device + number->at;
    size_t size = number->group->size;
    if (memcmp(on_host, from_device, size) == 0)
        return true;
    if (comparison->before && memcmp(comparison->before + number->at, from_device, size) == 0)
        return true;
    if (!is_floating(number->group))
        return false;
    double host = floating_at(on_host, size);
    double device = floating_at(from_device, size);
    if (!isfinite(host) || !isfinite(device))
        return isnan(host) && isnan(device);

    bool is_float = size == sizeof(float);
    double tolerance = is_float ? float_tolerance : double_tolerance;
    double scale = larger_of(larger_of(fabs(host), fabs(device)), typical);
    /* The serial sum itself may be off by a rounding per term, and the terms may have cancelled. */
    if (comparison->terms) {
        double epsilon = is_float ? FLT_EPSILON : DBL_EPSILON;
        tolerance = larger_of(tolerance, (double)comparison->terms * epsilon);
        scale = larger_of(scale, 1);
    }
    return fabs(host - device) <= tolerance * scale;
}

typedef struct {
    char text[96];
} Shown;

static Shown show_value(const char *bytes, const gpupp_numbers *group) {
    Shown shown = {"of another value"};
    if (is_floating(group)) {
        snprintf(shown.text, sizeof shown.text, "%.*g",
                 group->size == sizeof(float) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                 floating_at(bytes, group->size));
    } else if (group->size <= sizeof(uint64_t)) {
        uint64_t value = 0; /* every host that has these GPUs is little-endian */
        memcpy(&value, bytes, group->size);
        uint64_t sign = group->size ? (uint64_t)1 << (8 * group->size - 1) : 0;
        if (group->kind == GPUPP_SIGNED)
            snprintf(shown.text, sizeof shown.text, "%" PRId64, (int64_t)((value ^ sign) - sign));
        else
            snprintf(shown.text, sizeof shown.text, "%" PRIu64, value);
    }
    return shown;
}

static Shown show_position(const Comparison *comparison, const Number *number) {
    const gpupp_numbers *group = number->group;
    Shown shown = {""};
    if (!comparison->is_variable)
        snprintf(shown.text, sizeof shown.text, "[%td]", number->index);
    size_t used = strlen(shown.text);
    if (group->size == comparison->element->size)
        return shown;
    if (group->count * group->size == comparison->element->size)
        snprintf(shown.text + used, sizeof shown.text - used, "[%zu]", number->nth);
    else
        snprintf(shown.text + used, sizeof shown.text - used, ", at byte %zu,",
                 group->offset + number->nth * group->size);
    return shown;
}

bool gpupp_find_difference(const Comparison *comparison, Difference *difference) {
    if (memcmp(comparison->on_host, comparison->from_device, comparison->bytes) == 0)
        return false;
    double typical = typical_magnitude(comparison);
    for (Number number = {0}; next_number(comparison, &number);) {
        if (agree(comparison, &number, typical))
            continue;
        snprintf(difference->text, sizeof difference->text,
                 "%.160s%s is %s on the GPU but %s on the host", comparison->name,
                 show_position(comparison, &number).text,
                 show_value(comparison->from_device + number.at, number.group).text,
                 show_value(comparison->on_host + number.at, number.group).text);
        return true;
    }
    return false;
}

#include "verify/verify.h"

#include "base/backend.h"
#include "base/error.h"
#include "verify/compare.h"

#include <stdlib.h>
#include <string.h>

/* A variable or a range, with copies of all that the stub lent only for the launch. */
typedef struct Kept {
    struct Kept *next;
    Comparison comparison;
    gpupp_element element;
    gpupp_numbers numbers[]; /* then the device's bytes, the name, and any earlier bytes */
} Kept;

struct Verification {
    const char *place;
    uint64_t section_terms; /* the iterations, if some of the arrays hold sums over them */
    Kept *first, **end;
};

static bool touches_device_memory(const gpupp_request *request) {
    for (size_t i = 0; i < request->array_count; i++) {
        const void *pointer = NULL;
        memcpy(&pointer, request->arrays[i].slot, sizeof pointer);
        if (pointer && gpupp_backend.is_device_memory(pointer))
            return true;
    }
    for (size_t i = 0; i < request->result_count; i++)
        if (gpupp_backend.is_device_memory(request->results[i].target))
            return true;
    return false;
}

const char *gpupp_verify_obstacle(const gpupp_site *site, const gpupp_request *request) {
    if (site->traits & GPUPP_ORDER_SHOWS)
        return "its result may depend on which thread runs an iteration, or when";
    if (site->traits & GPUPP_PRINTS)
        return "it prints";
    return touches_device_memory(request) ? "it uses device memory, which the host cannot" : NULL;
}

/* Returns how many groups the element has, with its structs spelt out. `to` may be null. */
static size_t flatten(const gpupp_element *element, size_t offset, gpupp_numbers *to) {
    size_t count = 0;
    for (size_t i = 0; i < element->numbers_count; i++) {
        gpupp_numbers group = element->numbers[i];
        group.offset += offset;
        for (size_t nth = 0; group.inner && nth < group.count; nth++)
            count += flatten(group.inner, group.offset + nth * group.size, to ? to + count : NULL);
        if (!group.inner && to)
            to[count] = group;
        count += !group.inner;
    }
    return count;
}

static void keep(Verification *verification, Comparison comparison) {
    const gpupp_element *element = comparison.element;
    size_t numbers_bytes = flatten(element, 0, NULL) * sizeof *element->numbers;
    size_t name_bytes = strlen(comparison.name) + 1;
    if (numbers_bytes == 0 || element->size == 0)
        return;
    size_t before_bytes = comparison.before ? comparison.bytes : 0;
    Kept *kept =
        gpupp_need(verification->place, malloc(sizeof *kept + numbers_bytes + comparison.bytes +
                                               name_bytes + before_bytes));
    char *bytes = (char *)kept->numbers + numbers_bytes;
    kept->next = NULL;
    kept->element = (gpupp_element){.size = element->size,
                                    .numbers = kept->numbers,
                                    .numbers_count = flatten(element, 0, kept->numbers)};
    kept->comparison = comparison;
    kept->comparison.element = &kept->element;
    kept->comparison.from_device = memcpy(bytes, comparison.from_device, comparison.bytes);
    kept->comparison.name = memcpy(bytes + comparison.bytes, comparison.name, name_bytes);
    if (comparison.before)
        kept->comparison.before =
            memcpy(bytes + comparison.bytes + name_bytes, comparison.before, before_bytes);
    *verification->end = kept;
    verification->end = &kept->next;
}

static void keep_range(void *context, const WrittenRange *range) {
    Verification *verification = context;
    keep(verification, (Comparison){.name = range->name,
                                    .element = range->element,
                                    .start = range->host - range->origin,
                                    .bytes = range->bytes,
                                    .on_host = range->host,
                                    .from_device = range->from_device,
                                    .before = range->before,
                                    .terms = verification->section_terms});
}

bool gpupp_result_is_new(const gpupp_result *result, const char *results) {
    return !result->before || memcmp(result->before, results + result->offset, result->size) != 0;
}

static void keep_result(Verification *verification, const gpupp_result *result, const char *results,
                        uint64_t iterations) {
    /* Such a value may hold padding, which can differ. */
    if (result->number_kind == GPUPP_BYTES || !gpupp_result_is_new(result, results))
        return;
    size_t parts = result->parts > 1 ? (size_t)result->parts : 1;
    const gpupp_numbers numbers = {
        .count = parts, .size = result->size / parts, .kind = result->number_kind};
    const gpupp_element element = {.size = result->size, .numbers = &numbers, .numbers_count = 1};
    keep(verification,
         (Comparison){.name = result->name,
                      .element = &element,
                      .is_variable = true,
                      .bytes = result->size,
                      .on_host = result->target,
                      .from_device = results + result->offset,
                      .terms =
                          result->is_reduction || verification->section_terms ? iterations : 0});
}

Verification *gpupp_verify_keep_outcome(const char *place, const gpupp_request *request,
                                        LaunchData *data, const char *results) {
    Verification *verification = gpupp_need(place, malloc(sizeof *verification));
    *verification = (Verification){
        .place = place,
        .section_terms = request->section_bytes || request->regroups_sums ? request->iterations : 0,
        .end = &verification->first};
    gpupp_data_kernel_shown(data, keep_range, verification);
    for (size_t i = 0; i < request->result_count; i++)
        keep_result(verification, &request->results[i], results, request->iterations);
    return verification;
}

/* A reduction's target may lie amid a written range, but is compared only as a variable. */
static void excuse_in_ranges(const Verification *verification, const Comparison *variable) {
    for (Kept *kept = verification->first; kept; kept = kept->next) {
        const Comparison *range = &kept->comparison;
        const size_t offset = (uintptr_t)variable->on_host - (uintptr_t)range->on_host;
        if (!range->is_variable && offset < range->bytes &&
            variable->bytes <= range->bytes - offset)
            memcpy((char *)range->from_device + offset, variable->on_host, variable->bytes);
    }
}

void gpupp_verify_against_host(Verification *verification) {
    for (const Kept *kept = verification->first; kept; kept = kept->next)
        if (kept->comparison.is_variable)
            excuse_in_ranges(verification, &kept->comparison);

    const char *place = verification->place;
    Difference difference;
    bool differs = false;
    for (Kept *kept = verification->first, *next = NULL; kept; kept = next) {
        differs = differs || gpupp_find_difference(&kept->comparison, &difference);
        next = kept->next;
        free(kept);
    }
    free(verification);
    if (differs)
        gpupp_fail(place,
                   "GPUPP_VERIFY: %s; look for an iteration that depends on another, or a clause "
                   "that is not true",
                   difference.text);
}

#include "launch/aliases.h"

#include "base/error.h"
#include "memory/mapping/needs.h"

static Range target_of(const gpupp_result *result) {
    return range_at(result->target, result->size);
}

static bool fills(const gpupp_array *array, Range value) {
    return array->access & GPUPP_WRITES_ALL &&
           ranges_overlap(range_from(array_pointer(array), array->written), value);
}

/* A wider range may well step over the value, as a column does. */
static bool reads_just(const gpupp_array *array, Range value) {
    Range read = range_from(array_pointer(array), array->read);
    return !(array->access & GPUPP_MAY_OVERREACH) && read.begin == value.begin &&
           read.end == value.end;
}

__attribute__((noreturn)) static void refuse(const gpupp_site *site, const char *changed,
                                             const char *other) {
    gpupp_fail(
        site->place,
        "'%s' and '%s' are the same memory, which the loop changes, so its iterations depend "
        "on each other; give '%s' a variable of its own, and copy that before or after the loop",
        changed, other, changed);
}

void gpupp_check_results_are_apart(const gpupp_site *site, const gpupp_request *request) {
    const gpupp_result *results = request->results;
    for (size_t i = 0; i < request->result_count; i++) {
        const Range target = target_of(&results[i]);
        for (size_t k = 0; k < i; k++)
            if (ranges_overlap(target, target_of(&results[k])))
                refuse(site, results[i].name, results[k].name);
        for (size_t k = 0; k < request->array_count && request->iterations > 1; k++)
            if (fills(&request->arrays[k], target) || reads_just(&request->arrays[k], target))
                refuse(site, results[i].name, request->arrays[k].name);
    }
}

void gpupp_check_constant(const gpupp_site *site, const gpupp_request *request, const char *name,
                          const void *address, size_t size) {
    const Range value = range_at(address, size);
    for (size_t i = 0; i < request->result_count; i++)
        if (ranges_overlap(value, target_of(&request->results[i])))
            refuse(site, request->results[i].name, name);
    for (size_t i = 0; i < request->array_count; i++)
        if (fills(&request->arrays[i], value))
            gpupp_fail(site->place,
                       "the loop overwrites '%s' through '%s', but a launch reads it only once; "
                       "copy it to a variable before the loop",
                       name, request->arrays[i].name);
}

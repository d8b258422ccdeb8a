#include "memory/mapping/needs.h"

#include "base/device.h"
#include "base/error.h"
#include "base/quick.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/on_device.h"
#include "track/address_space.h"
#include "track/allocations.h"

#include <stdio.h>

enum {
    ANYWHERE = GPUPP_READS_ANYWHERE | GPUPP_WRITES_ANYWHERE,
    /* An uncertain range is copied whole up to the first size, without its inaccessible ends up to
     * the second, and beyond that only as far as it is accessible without a break. */
    SMALL_OVERREACH = 256 << 10,
    LARGE_OVERREACH = 64 << 20,
};

/* Confines the ranges to the object, all of which they become where the subscripts do not tell. */
static void confine(Need *need, unsigned access, Range object) {
    need->read = access & GPUPP_READS_ANYWHERE ? object : range_common(need->read, object);
    need->written = access & GPUPP_WRITES_ANYWHERE ? object : range_common(need->written, object);
}

static Range certain_part(const Need *need, unsigned access) {
    if (!(access & GPUPP_MAY_OVERREACH))
        return need_touched(need);
    return access & GPUPP_WRITES_ALL ? need->written : (Range){0};
}

static void use_section(Need *need, Block *section) {
    if (!block_is_placed(section))
        return;
    need->home = HOME_LISTED;
    need->block = section;
    need->uploads_read = need->comes_back = true;
}

/* For ranges that are known to be the array's own. `section` is the first that they touch. */
static Problem settle(Need *need, Range touched, Block *section) {
    if (!section)
        return PROBLEM_NONE;
    if (!range_contains(section->host, touched))
        return PROBLEM_PARTLY_LISTED;
    use_section(need, section);
    return PROBLEM_NONE;
}

/* For exact ranges in no section. */
OUT_OF_LINE static void find_unlisted(Need *need, const gpupp_array *array) {
    const Range touched = need->extent, declared = range_from(need->pointer, array->declared);
    if (gpupp_is_device_pointer(touched.begin)) {
        need->home = HOME_DEVICE;
        return;
    }
    const Device *device = gpupp_device_if_started();
    if (device && device->limits.checks_bounds) {
        /* Without what lies outside the array, the sanitizer stops the kernel's own statement. */
        Range allowed = gpupp_unpoisoned_part(touched);
        need->read = range_common(need->read, allowed);
        need->written = range_common(need->written, allowed);
        need->extent = need_touched(need);
    } else if (!range_is_empty(declared) && !range_contains(declared, touched)) {
        need->is_uncertain = true;
    }
}

static inline Problem find_exact(Need *need, const gpupp_array *array) {
    const Range touched = need->extent = need_touched(need);
    if (range_is_empty(touched))
        return PROBLEM_NONE;
    Block *section = table_first(gpupp_listed(), touched);
    if (!section)
        find_unlisted(need, array);
    return settle(need, touched, section);
}

static void make_uncertain(Need *need) {
    need->is_uncertain = true;
    Range touched = need_touched(need);
    Accessible accessible;
    if (range_size(touched) <= SMALL_OVERREACH ||
        !gpupp_find_accessible(touched, need->pointer, &accessible))
        return;
    bool is_too_large = range_size(accessible.hull) > LARGE_OVERREACH;
    confine(need, 0, is_too_large ? accessible.nearest : accessible.hull);
}

/* Data that launches have already used in this way is known to be accessible. */
static bool is_resident_alike(const Need *need) {
    const Block *block = gpupp_table_holding(gpupp_automatic(), need_touched(need));
    return block && gpupp_spans_all(&block->spans, need->written, DEVICE_NEWER);
}

static void leave_out_inaccessible(Need *need, const HostAllocation *allocation) {
    bool is_in_doubt = allocation->may_have_holes ||
                       (allocation->may_be_read_only && !range_is_empty(need->written));
    if (!is_in_doubt || is_resident_alike(need))
        return;
    Accessible accessible;
    if (!gpupp_find_accessible(need_touched(need), need->pointer, &accessible)) {
        need->is_uncertain = true;
        return;
    }
    confine(need, 0, accessible.hull);
    need->is_uncertain |=
        !accessible.is_unbroken || ranges_overlap(accessible.unwritable, need->written);
}

static void use_allocation(Need *need, unsigned access, const HostAllocation *allocation) {
    confine(need, access, allocation->range);
    need->is_heap = allocation->is_heap;
    leave_out_inaccessible(need, allocation);
    /* A coroutine's stack is an allocation, with the runtime's own frames in it. */
    need->is_uncertain |= range_holds(allocation->range, (uintptr_t)__builtin_frame_address(0));
}

/* A range that only a signed index's type bounds, as for `a[row[i] * width]`, reaches about as far
 * either way. On which side of the pointer its middle lies then says nothing. */
static bool reaches_evenly(const Need *need) {
    const Range touched = need_touched(need);
    const uintptr_t middle = range_middle(touched);
    return greater(middle, need->pointer) - lesser(middle, need->pointer) < range_size(touched) / 8;
}

static uintptr_t likeliest_address(const Need *need) {
    const uintptr_t middle = range_middle(need_touched(need));
    return middle < need->pointer && reaches_evenly(need) ? need->pointer : middle;
}

/* Whether ranges that may overreach are meant for this object. The pointer alone does not show
 * that: it may be just past the end of one object, or before the start of another. */
static bool is_meant(const Need *need, Range object, uintptr_t origin) {
    Range touched = need_touched(need);
    uintptr_t pointer = need->pointer, middle = likeliest_address(need);
    size_t size = need_element_size(need);
    if (range_holds(object, middle))
        return pointer == origin || (pointer + size >= object.begin && pointer <= object.end);
    if (pointer == origin || pointer == object.begin)
        return middle >= pointer && ranges_overlap(object, touched);
    return range_holds(object, pointer) && range_holds(touched, pointer) &&
           object.end - pointer > size;
}

static Block *meant_section(const Need *need, Range certain) {
    Range touched = need_touched(need);
    if (!table_first(gpupp_listed(), touched))
        return NULL;
    if (!range_is_empty(certain))
        return table_first(gpupp_listed(), certain);
    Block *section = gpupp_table_holding(gpupp_listed(), touched);
    if (section)
        return section;
    section = gpupp_section_of_pointer(need->pointer);
    if (section && is_meant(need, section->host, section->listing->origin))
        return section;
    uintptr_t middle = likeliest_address(need);
    section = table_first(gpupp_listed(), (Range){middle, middle + 1});
    return section && is_meant(need, section->host, section->listing->origin) ? section : NULL;
}

static bool find_meant_allocation(const Need *need, uintptr_t address, HostAllocation *found) {
    return gpupp_allocation_holding(address, found) &&
           is_meant(need, found->range, found->range.begin);
}

static Problem confine_to_section(Need *need, unsigned access, Block *section) {
    if (!range_contains(section->host, certain_part(need, access)))
        return PROBLEM_PARTLY_LISTED;
    confine(need, access, section->host);
    use_section(need, section);
    return PROBLEM_NONE;
}

static bool is_in_host_object(uintptr_t pointer) {
    HostAllocation allocation;
    return gpupp_is_on_stack(pointer) || gpupp_allocation_holding(pointer, &allocation);
}

/* A condition may well keep the loop inside a section that is shorter than its range. Unless the
 * kernel checks that, all that it may use of the same array is copied. */
static bool may_leave_unchecked(const Need *need, unsigned access, Range section, Range declared) {
    if (access & GPUPP_IS_CHECKED || range_contains(section, need_touched(need)) ||
        !range_contains(section, certain_part(need, access)))
        return false;
    HostAllocation array = {.range = declared};
    return (range_is_empty(declared) && !gpupp_allocation_holding(section.begin, &array)) ||
           !range_contains(section, range_common(need_touched(need), array.range));
}

static Range device_allocation(uintptr_t address) {
    void *start = NULL;
    size_t bytes =
        gpupp_backend.find_allocation ? gpupp_backend.find_allocation((void *)address, &start) : 0;
    return range_at(start, bytes);
}

static bool find_allocation_near(Need *need, HostAllocation *found);

static Problem find_overreaching(Need *need, unsigned access, Range declared) {
    if (!range_is_empty(declared))
        confine(need, 0, declared);
    Block *section = meant_section(need, certain_part(need, access));
    if (section && !may_leave_unchecked(need, access, section->host, declared))
        return confine_to_section(need, access, section);

    uintptr_t middle = likeliest_address(need);
    HostAllocation allocation = {.range = declared};
    if (!range_is_empty(declared) ||
        (reaches_evenly(need) && find_allocation_near(need, &allocation)) ||
        find_meant_allocation(need, need->pointer, &allocation) ||
        find_meant_allocation(need, middle, &allocation)) {
        /* A driver maps a wide range, of which only parts are device memory. */
        const uintptr_t inside = range_holds(allocation.range, middle) ? middle : need->pointer;
        if (range_is_empty(declared) &&
            (gpupp_is_device_allocation(&allocation, inside) ||
             (inside != need->pointer && range_holds(allocation.range, need->pointer) &&
              gpupp_is_device_allocation(&allocation, need->pointer))))
            need->home = HOME_DEVICE;
        else
            use_allocation(need, access, &allocation);
    } else if (gpupp_is_device_pointer(need->pointer) ||
               (!is_in_host_object(need->pointer) && gpupp_is_device_pointer(middle))) {
        need->home = HOME_DEVICE;
    } else {
        make_uncertain(need);
    }
    const Range on_device =
        need->home == HOME_DEVICE ? device_allocation(need->pointer) : (Range){0};
    if (is_meant(need, on_device, on_device.begin))
        confine(need, 0, on_device);
    need->is_uncertain |=
        need->home == HOME_HOST && table_first(gpupp_listed(), need_touched(need));
    return PROBLEM_NONE;
}

/* For a pointer that no known allocation holds. One just past a static array may as well be the
 * start of a static that gpupp has not been told of, so the result covers both. A constant, such as
 * a string, is copied with its neighbours. */
static bool find_allocation_around(Need *need, HostAllocation *found) {
    uintptr_t pointer = need->pointer;
    bool is_past_end = gpupp_allocation_holding(pointer - 1, found);
    Range statics = gpupp_unnamed_statics_at(pointer);
    if (range_is_empty(statics))
        return is_past_end;
    bool is_constant = gpupp_image_part_at(pointer) == IMAGE_CONSTANTS && !need->may_write &&
                       !(need->element && need->element->link_count);
    if (!is_past_end && !is_constant)
        return false;
    Range both = is_past_end ? range_hull(found->range, statics) : statics;
    *found = (HostAllocation){.range = both};
    need->is_uncertain |= gpupp_image_part_at(both.end - 1) != IMAGE_CONSTANTS || !is_constant ||
                          !range_contains(gpupp_unpoisoned_part(both), both);
    return true;
}

/* If the pointer may also be `a - 1` for the next allocation, the result covers both objects. */
static bool find_allocation_near(Need *need, HostAllocation *found) {
    uintptr_t pointer = need->pointer, next = pointer + need_element_size(need);
    bool is_found = gpupp_allocation_holding(pointer, found);
    if (is_found && (pointer == found->range.begin || next < found->range.end))
        return true;
    is_found = is_found || find_allocation_around(need, found);
    HostAllocation following;
    if (!gpupp_allocation_holding(next, &following) || following.range.begin != next)
        return is_found;
    Range before = is_found ? found->range : gpupp_unnamed_statics_at(pointer);
    if (!range_is_empty(before)) {
        following.range.begin = before.begin;
        need->is_uncertain = true;
    }
    *found = following;
    return true;
}

/* With several sections of one pointer, there is no telling which the loop means. */
static bool has_sibling(const Block *section) {
    const Block *below = gpupp_table_below(gpupp_listed(), section->host.begin);
    const Block *above = table_first(gpupp_listed(), (Range){section->host.end, ADDRESS_LIMIT});
    uintptr_t origin = section->listing->origin;
    return (below && below->listing->origin == origin) ||
           (above && above->listing->origin == origin);
}

static Problem find_anywhere(Need *need, unsigned access, Range declared) {
    Range certain = certain_part(need, access);
    Block *section = range_is_empty(certain) ? gpupp_section_of_pointer(need->pointer)
                                             : table_first(gpupp_listed(), certain);
    if (section && has_sibling(section)) {
        confine(need, access, range_widened(section->host, need_element_size(need)));
        return PROBLEM_PARTLY_LISTED;
    }
    if (section)
        return confine_to_section(need, access, section);

    uintptr_t anchor = range_is_empty(certain) ? need->pointer : certain.begin;
    HostAllocation allocation = {.range = declared};
    bool is_known = !range_is_empty(declared) ||
                    (range_is_empty(certain) ? find_allocation_near(need, &allocation)
                                             : gpupp_allocation_holding(anchor, &allocation));
    if (!is_known)
        allocation = (HostAllocation){0};
    if (range_is_empty(declared) && gpupp_is_device_allocation(&allocation, anchor)) {
        need->home = HOME_DEVICE;
        const Range on_device = device_allocation(anchor);
        need->is_unbounded = range_is_empty(on_device);
        confine(need, access, need->is_unbounded ? (Range){anchor, anchor + 1} : on_device);
        return PROBLEM_NONE;
    }
    if (is_known) {
        use_allocation(need, access, &allocation);
        const Range touched = need_touched(need);
        return need->is_uncertain ? PROBLEM_NONE
                                  : settle(need, touched, table_first(gpupp_listed(), touched));
    }
    if (access & GPUPP_MAY_OVERREACH && gpupp_is_dangling(need->pointer)) {
        need->read = need->written = (Range){0};
        return PROBLEM_NONE;
    }
    return PROBLEM_UNKNOWN_SIZE;
}

OUT_OF_LINE static Problem find_ranges(const gpupp_array *array, Need *need) {
    unsigned access = array->access;
    Range declared = range_from(need->pointer, array->declared);
    if (array->motion && !array->is_listed_whole) {
        Range section = range_from(need->pointer, array->listed);
        Range certain = certain_part(need, access);
        if (!range_contains(section, certain)) {
            bool is_in_place = gpupp_table_holding(gpupp_listed(), certain) ||
                               gpupp_is_device_pointer(certain.begin);
            if (!is_in_place)
                return PROBLEM_CLAUSE_TOO_SMALL;
        } else {
            confine(need, access, section);
            access = 0;
        }
    }
    if (access & ANYWHERE)
        return find_anywhere(need, access, declared);
    if (access & GPUPP_MAY_OVERREACH && !range_is_empty(need_touched(need)))
        return find_overreaching(need, access, declared);
    return find_exact(need, array);
}

Problem gpupp_find_need(const gpupp_array *array, uintptr_t pointer, Need *need) {
    unsigned access = array->access;
    bool goes_up = array->motion != GPUPP_LISTED;
    bool is_filled = access & GPUPP_WRITES_ALL && !(access & GPUPP_WRITES_ANYWHERE);
    zero_out(need, sizeof *need);
    need->name = array->name;
    need->element = array->element;
    need->pointer = pointer;
    need->may_write = access & GPUPP_WRITES_ANYWHERE ||
                      (access & GPUPP_WRITES && array->written.end > array->written.begin);
    need->uploads_read = need->comes_back = goes_up;
    need->uploads_written = goes_up && !is_filled;
    need->steering = access & (GPUPP_STEERS | GPUPP_STEERS_ALONE);
    if (!pointer)
        return access & (GPUPP_READS | GPUPP_WRITES) && !(access & GPUPP_MAY_OVERREACH)
                   ? PROBLEM_NULL
                   : PROBLEM_NONE;
    need->home = HOME_HOST;
    if (access & GPUPP_READS)
        need->read = range_from(pointer, array->read);
    if (access & GPUPP_WRITES)
        need->written = range_from(pointer, array->written);

    const bool is_exact = !array->motion && !(access & (ANYWHERE | GPUPP_MAY_OVERREACH));
    const Problem problem = is_exact ? find_exact(need, array) : find_ranges(array, need);
    if (!is_exact)
        need->extent = need_touched(need);
    if (need->home == HOME_LISTED)
        need->uploads_written = !is_filled;
    if (range_is_empty(need->extent))
        need->home = HOME_NONE;
    if (!(access & GPUPP_GUARDED_LOCAL))
        return problem;
    Range declared = range_from(pointer, array->declared);
    need->is_local =
        need->home == HOME_HOST && !need->is_uncertain && range_contains(declared, need->extent);
    if (need->is_local)
        need->extent = declared;
    return problem;
}

gpupp_bytes gpupp_written_bytes(const gpupp_array *array) {
    Need need;
    gpupp_listed_lock();
    const bool is_known = gpupp_find_need(array, array_pointer(array), &need) == PROBLEM_NONE;
    gpupp_listed_unlock();
    if (!is_known || need.is_uncertain || need.is_unbounded || range_is_empty(need.written))
        return (gpupp_bytes){0};
    const Range whole = need_inner_elements(&need, need.written);
    return (gpupp_bytes){(long)(whole.begin - need.pointer), (long)(whole.end - need.pointer)};
}

void gpupp_explain_problem(const Need *need, Problem problem, char *text) {
    const char *name = need->name, *clause = need->may_write ? "inout" : "in";
    long size = (long)need_element_size(need);
    Range elements = need_whole_elements(need, need->extent);
    long start = (long)(elements.begin - need->pointer) / size;
    long length = (long)range_size(elements) / size;

    if (problem == PROBLEM_NULL)
        snprintf(text, MESSAGE_CAPACITY,
                 "the loop uses '%s', which is a null pointer; check that it was allocated", name);
    else if (problem == PROBLEM_CLAUSE_TOO_SMALL)
        snprintf(text, MESSAGE_CAPACITY,
                 "the loop uses more of '%s' than its clause lists; list %s[%ld:%ld]", name, name,
                 start, length);
    else if (problem == PROBLEM_PARTLY_LISTED)
        snprintf(text, MESSAGE_CAPACITY,
                 "the loop may use %s[%ld:%ld], which is only partly inside the listed section "
                 "of '%s'; list all of it in gpu_data, or if the loop uses less, add "
                 "%s(%s[start:length])",
                 name, start, length, table_first(gpupp_listed(), need->extent)->name, clause,
                 name);
    else if (need->is_linked)
        snprintf(text, MESSAGE_CAPACITY,
                 "the size of what '%s' points at is not known, since %s; list it with "
                 "gpu_data(inout(...[0:length])) or gpupp_data_begin",
                 name, gpupp_why_unknown());
    else
        snprintf(text, MESSAGE_CAPACITY,
                 "the subscripts do not show how much of '%s' the loop uses, and %s; add "
                 "%s(%s[0:length])",
                 name, gpupp_why_unknown(), clause, name);
}

/* Two accesses meet if a sum of strides times bounded whole numbers can fall in a short range. */
#include "dependence/patterns.h"

__extension__ typedef __int128 Wide;

enum { MOST_STEPS = 2000 };

typedef struct {
    Wide stride, low, high;
} Term;

typedef struct {
    Term terms[2 * GPUPP_MOST_AXES]; /* the widest stride first, and no two alike */
    int count, steps;
    bool is_empty;
    Term *hull; /* if not null, the search goes through all solutions, and notes their bounds */
} Sum;

static Wide least(Wide a, Wide b) { return a < b ? a : b; }
static Wide greatest(Wide a, Wide b) { return a > b ? a : b; }
static Wide floor_of(Wide a, Wide b) { return a / b - (a % b < 0); }
static Wide common_divisor(Wide a, Wide b) { return b ? common_divisor(b, a % b) : a; }

static void add(Sum *sum, Wide stride, Wide low, Wide high) {
    const Term term = stride < 0 ? (Term){-stride, -high, -low} : (Term){stride, low, high};
    sum->is_empty |= low > high;
    int at = 0;
    while (at < sum->count && sum->terms[at].stride > term.stride)
        at++;
    if (at < sum->count && sum->terms[at].stride == term.stride) {
        sum->terms[at].low += term.low;
        sum->terms[at].high += term.high;
    } else if (stride != 0) {
        for (int i = sum->count++; i > at; i--)
            sum->terms[i] = sum->terms[i - 1];
        sum->terms[at] = term;
    }
}

static bool may_lie_within(Sum *sum, int first, Wide low, Wide high) {
    if (sum->is_empty || first == sum->count)
        return !sum->is_empty && low <= 0 && 0 <= high;
    const Term *term = &sum->terms[first];
    Wide rest_low = 0, rest_high = 0, divisor = term->stride;
    for (const Term *rest = term + 1; rest < sum->terms + sum->count; rest++) {
        rest_low += rest->stride * rest->low;
        rest_high += rest->stride * rest->high;
        divisor = common_divisor(divisor, rest->stride);
    }
    if (floor_of(high, divisor) * divisor < low)
        return false;
    const Wide last = least(term->high, floor_of(high - rest_low, term->stride));
    bool is_found = false;
    for (Wide k = greatest(term->low, -floor_of(rest_high - low, term->stride)); k <= last; k++) {
        if (++sum->steps > MOST_STEPS)
            return true;
        if (!may_lie_within(sum, first + 1, low - k * term->stride, high - k * term->stride))
            continue;
        if (!sum->hull)
            return true;
        is_found = true;
        sum->hull[first].low = least(sum->hull[first].low, k);
        sum->hull[first].high = greatest(sum->hull[first].high, k);
    }
    return is_found;
}

static const gpupp_axis *axis_of(const gpupp_pattern *pattern, int count, int loop) {
    for (int i = 0; i < count; i++)
        if (pattern->axes[i].loop == loop)
            return &pattern->axes[i];
    return NULL;
}

/* The loops around the carrier are in the same iteration for both, and those inside it in any. */
static Sum sum_of_others(const gpupp_pattern *a, const gpupp_pattern *b, int carrier) {
    Sum sum;
    sum.count = sum.steps = sum.is_empty = 0;
    sum.hull = NULL;
    for (int i = 0; i < a->axis_count; i++) {
        const gpupp_axis *own = &a->axes[i],
                         *twin = i < carrier ? axis_of(b, b->axis_count, own->loop) : NULL;
        if (twin)
            add(&sum, (Wide)own->stride - twin->stride, greatest(own->first, twin->first),
                least(own->last, twin->last));
        else if (i != carrier)
            add(&sum, own->stride, own->first, own->last);
    }
    for (const gpupp_axis *axis = b->axes; axis < b->axes + b->axis_count; axis++)
        if (!axis_of(a, carrier + 1, axis->loop))
            add(&sum, -axis->stride, axis->first, axis->last);
    return sum;
}

static bool may_overlap(Sum *sum, const gpupp_pattern *a, const gpupp_pattern *b, Wide distance) {
    const Wide gap = distance + a->start - b->start;
    return a->size > 0 && b->size > 0 &&
           may_lie_within(sum, 0, 1 - a->size - gap, b->size - 1 - gap);
}

static bool meet_across(const gpupp_pattern *a, const gpupp_pattern *b, int carrier,
                        long distance) {
    const gpupp_axis *own = &a->axes[carrier], *twin = axis_of(b, b->axis_count, own->loop);
    if (!twin)
        return false;
    if (own->stride != twin->stride) {
        Sum sum = sum_of_others(a, b, carrier);
        add(&sum, own->stride, own->first, own->last);
        add(&sum, -twin->stride, twin->first, twin->last);
        if (!may_overlap(&sum, a, b, distance))
            return false;
    }
    /* With a's iteration `ahead` of b's, the strides make (own - twin) * a's + twin * ahead, and
     * also (own - twin) * b's + own * ahead. Each of these knows the bounds of only one. */
    const Wide low = own->first - twin->last, high = own->last - twin->first;
    for (int is_ahead = 0; is_ahead < 2; is_ahead++) {
        bool meet = true;
        for (int of_b = 0; of_b <= (own->stride != twin->stride) && meet; of_b++) {
            Sum sum = sum_of_others(a, b, carrier);
            add(&sum, (Wide)own->stride - twin->stride, (of_b ? twin : own)->first,
                (of_b ? twin : own)->last);
            add(&sum, (of_b ? own : twin)->stride, is_ahead ? greatest(low, 1) : low,
                is_ahead ? high : least(high, -1));
            meet = may_overlap(&sum, a, b, distance);
        }
        if (meet)
            return true;
    }
    return false;
}

bool gpupp_patterns_meet(const gpupp_pattern *a, const gpupp_pattern *b, long distance, int kind) {
    bool meet = a->is_anywhere || b->is_anywhere;
    for (int carrier = 0; carrier < a->axis_count && !meet; carrier++)
        meet = a->axes[carrier].kind == kind && meet_across(a, b, carrier, distance);
    return meet;
}

/* Where the axis can be, if its term of the sum is within `hull`. */
static void narrow_axis(gpupp_axis *axis, const Term *term, const Term *hull) {
    const Wide cut_low = hull->low - term->low, cut_high = term->high - hull->high;
    const Wide first = axis->first, last = axis->last,
               slack = term->high - term->low - (last - first);
    axis->first = (long)greatest(first, first + (axis->stride > 0 ? cut_low : cut_high) - slack);
    axis->last = (long)least(last, last - (axis->stride > 0 ? cut_high : cut_low) + slack);
}

void gpupp_pattern_narrow(gpupp_pattern *a, const gpupp_pattern *b) {
    Sum sum = sum_of_others(a, b, -1);
    Term hull[2 * GPUPP_MOST_AXES];
    for (int i = 0; i < sum.count; i++)
        hull[i] = (Term){.low = sum.terms[i].high, .high = sum.terms[i].low};
    sum.hull = hull;
    if (!may_overlap(&sum, a, b, 0) || sum.steps > MOST_STEPS)
        return;
    for (gpupp_axis *axis = a->axes; axis < a->axes + a->axis_count; axis++)
        for (int i = 0; i < sum.count; i++)
            if (sum.terms[i].stride == axis->stride || sum.terms[i].stride == -(Wide)axis->stride)
                narrow_axis(axis, &sum.terms[i], &hull[i]);
}

bool gpupp_pattern_touches(const gpupp_pattern *pattern, uintptr_t pointer, Range range) {
    const gpupp_pattern bytes = {.size = (long)range_size(range)};
    if (pattern->is_anywhere)
        return true;
    /* Most ranges lie beyond the whole box, which takes no division to find out. */
    Wide begin = (Wide)pointer + pattern->start, end = begin + pattern->size;
    for (const gpupp_axis *axis = pattern->axes; axis < pattern->axes + pattern->axis_count;
         axis++) {
        const Wide first = (Wide)axis->stride * axis->first, last = (Wide)axis->stride * axis->last;
        begin += least(first, last);
        end += greatest(first, last);
    }
    if (end <= range.begin || range.end <= begin)
        return false;
    Sum sum = sum_of_others(pattern, &bytes, -1);
    return may_overlap(&sum, pattern, &bytes, (Wide)pointer - range.begin);
}

// The host side of a generated file: what a stub uses to build its request.
#pragma once

#include "../device/bounds.cuh"
#include "../device/complex.cuh"
#include "../device/space.cuh"
#include "../device/storage.cuh"
#include "patterns.cuh"
#include "ranges.cuh"

namespace gpupp {

// The value of an lvalue whose newest copy may be on the device.
template <class T> inline traits::plain<T> newest(T &place) {
    union storage {
        storage() {}
        traits::plain<T> value;
    } copy;
    gpupp_load((void *)&copy.value, &place, sizeof place, false);
    return copy.value;
}

namespace detail {

template <class T, class = void> struct number {
    static constexpr int kind = traits::is_floating<T> ? GPUPP_FLOATING : GPUPP_BYTES, parts = 1;
};
template <class T> struct number<T, decltype((void)T::is_complex_number)> {
    static constexpr int kind = GPUPP_FLOATING, parts = 2;
};

template <class T>
inline gpupp_result result(const char *name, T *target, size_t offset, bool is_reduction) {
    using Plain = traits::plain<T>;
    int kind = number<Plain>::kind;
    if constexpr (traits::is_integer<Plain> && sizeof(T) <= sizeof(count))
        kind = traits::is_signed<Plain> ? GPUPP_SIGNED : GPUPP_UNSIGNED;
    return {name, (void *)target,       offset,       sizeof(T),
            kind, number<Plain>::parts, is_reduction, nullptr};
}

} // namespace detail

template <class T> inline gpupp_result reduced(const char *name, T *target, size_t offset) {
    return detail::result(name, target, offset, true);
}
template <class T> inline gpupp_result last_value(const char *name, T *target, size_t offset) {
    return detail::result(name, target, offset, false);
}

// For a member or an element, which need not be there unless the loop changes it.
template <class T> inline gpupp_result if_changed(gpupp_result result, const T &before) {
    result.before = &before;
    return result;
}
// For what only a launch sets, so that there is nothing to verify it against.
inline gpupp_result unverified(gpupp_result result) {
    result.number_kind = GPUPP_BYTES;
    return result;
}

// Of a nest; the largest count if there are more.
template <class... T> inline count trips_of(const loop<T> &...loops) {
    count product = 1;
    ((product = __builtin_mul_overflow(product, loops.trips, &product) ? ~(count)0 : product), ...);
    return product;
}

// Of an inner loop whose limits move steadily with the outer one's counter.
template <class T, class Inner> inline count most_trips(const loop<T> &outer, const Inner &inner) {
    const count first = inner(outer.start).trips, last = inner(outer.last()).trips;
    return outer.trips == 0 ? 0 : first > last ? first : last;
}

template <size_t Count> class check;

class stub {
    template <size_t> friend class check;

    gpupp_site &site;
    gpupp_launch *const launch;
    gpupp_request request;

    [[noreturn]] void too_large(const char *what) const {
        gpupp_site_error(&site, "%s does not fit in 64 bits; check the loop's bounds and sizes",
                         what);
    }

    size_t take(size_t &used, const char *name, long length, size_t size) const {
        size_t bytes;
        const size_t offset = used;
        if (length < 0)
            gpupp_site_error(&site, "the array '%s' has the negative length %ld", name, length);
        if (__builtin_mul_overflow((size_t)length, size, &bytes) || bytes > ~(size_t)0 / 4)
            too_large(name);
        used += (bytes + 15) / 16 * 16;
        return offset;
    }

    static void note_trips(uint64_t &longest, wide trips) {
        const long number = !trips.is_offset() ? 0 : trips.as<long>() < 1 ? 1 : trips.as<long>();
        longest = (uint64_t)number > longest ? (uint64_t)number : longest;
    }

  public:
    gpupp_work work;

    stub(gpupp_site &site, gpupp_launch *launch) : site(site), launch(launch) {
        zero_out(request);
        zero_out(work);
    }

    template <class T, test Test, class Bound>
    loop<T> loop_of(const char *counter, T start, Bound bound, long step) const {
        loop<T> counted{start, step, 0};
        if (!detail::count_trips<Test>(counted, bound))
            gpupp_site_error(&site,
                             "with a step of %ld the counter '%s' would %s; check the step and the "
                             "bound, or give the counter a wider type",
                             step, counter,
                             step == 0                 ? "never reach its bound"
                             : Test == test::not_equal ? "miss its '!=' bound"
                                                       : "wrap before it reaches its bound");
        return counted;
    }

    // Takes the trips of each collapsed loop, and returns whether there is anything to do.
    template <class Mapping = mapping<level::global, axes::all>, int Depth>
    bool covers(const count (&trips)[Depth]) {
        for (count loop_trips : trips)
            if (loop_trips == 0)
                return false;
        request.iterations = work.extent[0] = work.extent[1] = work.extent[2] = 1;
        for (int nth = 0; nth < Depth; nth++) {
            const count factor = trips[Mapping::loop_at(nth, Depth)];
            if (__builtin_mul_overflow(request.iterations, factor, &request.iterations))
                too_large("the number of iterations");
            work.extent[nth < Mapping::axis_count ? nth : Mapping::axis_count - 1] *= factor;
        }
        return true;
    }

    template <class Mapping = mapping<level::global, axes::all>, int Depth>
    bool covers(const ragged_nest<Depth> &nest) {
        const bool has_work = covers<Mapping>(nest.trips);
        request.iterations = nest.iterations;
        return has_work;
    }

    // The serial rank of a rectangular nest's last iteration.
    count last_rank() const { return request.iterations; }

    template <class T> void packs(const loop<T> &only) {
        request.may_pack = (count)only.start % site.pack == 0;
    }

    size_t shared(const char *name, long length, size_t size) {
        return take(request.shared_bytes, name, length, size);
    }
    // After all calls of shared(). Further copies must pay for being cleared and merged.
    section_slot section(const char *name, gpupp_bytes bytes) {
        constexpr long most_bytes = 32 << 10, iterations_per_byte = 128;
        const long size = bytes.end - bytes.begin;
        request.needs_general |= size <= 0;
        unsigned copy_bits = 5;
        while (copy_bits > 0 &&
               (size > (most_bytes - (long)request.section_bytes) >> copy_bits ||
                (count)(size << copy_bits) * iterations_per_byte > request.iterations))
            copy_bits--;
        return {request.shared_bytes + take(request.section_bytes, name, size, 1u << copy_bits),
                copy_bits};
    }
    // For an array that is only updated. Copies of it pay only if it is small for the loop.
    gpupp_bytes inferred_section(const gpupp_array &array) {
        constexpr long most_bytes = 32 << 10, iterations_per_byte = 4;
        const gpupp_bytes bytes =
            request.needs_general ? gpupp_bytes{} : gpupp_written_bytes(&array);
        const long size = bytes.end - bytes.begin;
        request.needs_general = size <= 0 || size > most_bytes ||
                                (count)size * iterations_per_byte > request.iterations;
        return request.needs_general ? gpupp_bytes{} : bytes;
    }

    scratch_slot scratch(const char *name, long length, size_t size) {
        const size_t offset = take(request.scratch_bytes, name, length, size);
        return {offset, request.scratch_bytes - offset};
    }

    scratch_slot scratch(const char *name, gpupp_bytes bytes) {
        return scratch(name, bytes.end - bytes.begin, 1);
    }

    size_t team_array(const char *name, long length, size_t size) {
        return take(work.team_bytes, name, length, size);
    }

    scratch_slot check_scratch(const char *name, long length, size_t size) {
        const size_t offset = take(request.check_scratch_bytes, name, length, size);
        return {offset, request.check_scratch_bytes - offset};
    }
    scratch_slot check_scratch(const char *name, gpupp_bytes bytes) {
        return check_scratch(name, bytes.end - bytes.begin, 1);
    }

    template <size_t Count> void uses(gpupp_array (&arrays)[Count]) {
        request.arrays = arrays;
        request.array_count = Count;
    }
    template <size_t Count> void checks_bounds(windows<Count> &argument) {
        argument.alarm.place = site.place;
        request.alarm = &argument.alarm;
    }
    template <size_t Count> void returns(const gpupp_result (&results)[Count]) {
        request.results = results;
        request.result_count = Count;
    }

    template <class Describe> void follows(size_t most_patterns, const Describe &describe) {
        request.pattern_count = most_patterns;
        request.pattern_context = &describe;
        request.find_patterns = [](const void *context, gpupp_pattern *room) {
            patterns found(room);
            (*static_cast<const Describe *>(context))(found);
            return found.count();
        };
    }
    void regroups_sums() { request.regroups_sums = true; }
    void is_wrong_if(bool condition) { request.is_hazardous |= condition; }
    void needs_check(truth condition = true) { request.needs_check |= bool(condition); }

    // These are about the loops that no directive marks.
    void keeps_order_if(truth condition) { request.keeps_order |= bool(condition); }
    void keeps_order_if_rows_repeat() { request.needs_rows_apart = true; }
    void shares_in_order(wide trips) { note_trips(request.longest_loop, trips); }
    void shares(wide trips) {
        shares_in_order(trips);
        note_trips(request.longest_free_loop, trips);
    }

    // Each iteration has loops of its own, so it is worth a warp.
    void shares_heavy(wide trips) {
        shares_in_order(trips);
        note_trips(request.longest_free_loop, trips * 32);
    }

    template <size_t Count> void contracts(const gpupp_contraction (&parts)[Count]) {
        request.parts = parts;
        request.part_count = Count;
    }
    void keeps_rows(long length, size_t size) {
        request.row_bytes += (length > 0 ? length : 0) * size + GPUPP_ROWS_ALIGNMENT;
    }

    // See gpupp_hold.
    template <class T>
    void holds(const char *name, const volatile void *pointer, wide bytes) const {
        gpupp_hold(name, address_at<const void *>(pointer, bytes), sizeof(T), false);
    }
    template <class T> void changes(const char *name, T *variable) const {
        gpupp_hold(name, variable, sizeof(T), true);
    }

    // With no iterations, only the clauses are checked.
    int run_nothing() { return run(); }

    int leave_to_host() {
        launch->clauses.stays_on_host = true;
        return run();
    }

    // Takes the kernel's arguments after `work`, by reference, since the runtime redirects the
    // pointers among them. Returns whether the user's loop must run.
    template <class... Arguments> int run(const Arguments &...arguments) {
        return run_plain(work, arguments...);
    }

    // The same for a kernel that takes only the members of `work` that it needs.
    template <class... Arguments> int run_plain(const Arguments &...arguments) {
        void *addresses[] = {(void *)&arguments...};
        request.work = &work;
        request.arguments = addresses;
        return gpupp_run(&site, launch, &request);
    }
};

// Hands a stub the arguments of the kernel that checks its loop, which must be variables.
template <size_t Count> class check {
    void *addresses[Count + 2];
    size_t sizes[Count + 1];

  public:
    template <class... Arguments>
    explicit check(stub &owner, Arguments &...arguments)
        : addresses{&owner.work, (void *)&arguments...}, sizes{0, sizeof arguments...} {
        owner.request.check_arguments = addresses;
        owner.request.check_argument_sizes = sizes;
        owner.request.check_argument_count = Count;
    }
    check(const check &) = delete;
};

template <class... Arguments> check(stub &, Arguments &...) -> check<sizeof...(Arguments)>;

} // namespace gpupp

// Where a kernel's arrays are on the device: to check the accesses whose range gpupp could not
// prove, and to turn pointers back into the host's.
//
// A check does not branch. An access outside its array goes to the array's first element instead,
// and the thread reports that at its end. The host then stops the program.
#pragma once

#include "basics.cuh"

namespace gpupp {

template <size_t Count> struct windows {
    gpupp_window of[Count];
    gpupp_alarm alarm;
};

// For a kernel whose threads may not reach its end.
constexpr bool report_at_once = true;

class bounds {
    const gpupp_window *const of;
    const gpupp_alarm alarm;
    const bool is_prompt;
    unsigned strayed = 0; // 1 + the number of the window
    unsigned doubted = 0, doubted_item = 0;

    GPUPP_DEVICE void tell_host(const char *name) const {
        volatile gpupp_stray &stray = *alarm.stray;
        if (stray.name)
            return;
        stray.place = alarm.place;
        fence_system();
        stray.name = name;
        fence_system();
    }

    template <unsigned Window> GPUPP_DEVICE void note(bool is_inside) {
        if (is_prompt && !is_inside && !strayed)
            tell_host(of[Window].name);
        strayed = is_inside ? strayed : Window + 1;
    }

    template <unsigned Window> GPUPP_DEVICE bool holds(size_t address, size_t size) const {
        const gpupp_window &window = of[Window];
        return address - window.begin < (window.size < size ? 0 : window.size - size + 1);
    }

    template <unsigned First, unsigned... Others>
    GPUPP_DEVICE size_t detour(size_t address, size_t size, size_t alignment) {
        const bool is_inside =
            size == 0 || (holds<First>(address, size) || ... || holds<Others>(address, size));
        note<First>(is_inside);
        return is_inside ? 0 : ((of[First].begin + alignment - 1) & ~(alignment - 1)) - address;
    }

    template <size_t Number, size_t Count>
    GPUPP_DEVICE const char *stray_name(const windows<Count> &all) const {
        if constexpr (Number + 1 == Count)
            return all.of[Number].name;
        else
            return strayed == Number + 1 ? all.of[Number].name : stray_name<Number + 1>(all);
    }

  public:
    template <size_t Count>
    GPUPP_DEVICE explicit bounds(const windows<Count> &all, bool is_prompt = false)
        : of(all.of), alarm(all.alarm), is_prompt(is_prompt) {}

    // A subscript of the array's own pointer.
    template <unsigned Window> GPUPP_DEVICE int index(int subscript) {
        const bool is_inside = (unsigned)subscript - (unsigned)of[Window].first < of[Window].count;
        note<Window>(is_inside);
        return is_inside ? subscript : of[Window].first;
    }

    // A pointer to one of its elements.
    template <unsigned Window, class T> GPUPP_DEVICE T *element(T *pointer) {
        const bool is_inside = (size_t)pointer - of[Window].begin < of[Window].starts;
        note<Window>(is_inside);
        return (T *)((char *)pointer + (long)(is_inside ? 0 : of[Window].refuge - (size_t)pointer));
    }

    // A pointer into one of these arrays.
    template <unsigned... Windows, class T> GPUPP_DEVICE T *within(T *pointer) {
        return (T *)((char *)pointer +
                     (long)detour<Windows...>((size_t)pointer, sizeof(T), alignof(T)));
    }
    template <unsigned... Windows, class T>
    GPUPP_DEVICE T *within(T *pointer, size_t size, size_t offset = 0) {
        return (T *)((char *)pointer + (long)detour<Windows...>((size_t)pointer + offset, size, 1));
    }

    // Whether all checks so far have passed.
    GPUPP_DEVICE bool hold() const { return !strayed; }

    template <size_t Count> GPUPP_DEVICE void report(const windows<Count> &all) const {
        if (strayed)
            tell_host(stray_name<0>(all));
    }

    // In a search, an iteration may turn out not to be reached. These two keep the first stray
    // access of a tile, and report it if it is among the first `reached` iterations.
    GPUPP_DEVICE void set_aside(unsigned item) {
        const bool is_first = strayed && (!doubted || item < doubted_item);
        doubted = is_first ? strayed : doubted;
        doubted_item = is_first ? item : doubted_item;
        strayed = 0;
    }
    template <size_t Count> GPUPP_DEVICE void report(const windows<Count> &all, unsigned reached) {
        strayed = doubted_item < reached ? doubted : 0;
        report(all);
        strayed = doubted = 0;
    }

    // The result is only to be compared, subtracted or made an integer.
    template <unsigned Window, class T> GPUPP_DEVICE T *on_host(T *pointer) const {
        return pointer ? (T *)((size_t)pointer - of[Window].shift) : nullptr;
    }

    // The same for a pointer that may lead into any of these arrays, past an end, or elsewhere.
    template <unsigned... Windows, class T> GPUPP_DEVICE T *on_host_if_in(T *pointer) const {
        size_t shift = 0;
        ((shift = holds<Windows>((size_t)pointer, 0) ? of[Windows].shift : shift), ...);
        ((shift = holds<Windows>((size_t)pointer, 1) ? of[Windows].shift : shift), ...);
        return (T *)((size_t)pointer - shift);
    }
};

} // namespace gpupp

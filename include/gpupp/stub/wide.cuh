// The arithmetic of a stub's ranges and tests.
#pragma once

// Stubs have hundreds of such calls, and inlining them would take most of the host compiler's time.
#define GPUPP_CALLED __attribute__((noinline))
#define GPUPP_WRITTEN_OUT __attribute__((always_inline)) inline

namespace gpupp {

// What a comparison gives. One that is lost counts as true, since every condition says when
// something may happen.
struct truth {
    bool holds, is_lost;

    truth(bool holds, bool is_lost = false) : holds(holds), is_lost(is_lost) {}
    explicit operator bool() const { return holds || is_lost; }

    friend truth operator&&(truth a, truth b) {
        return {a.holds && b.holds, bool(a) && bool(b) && (a.is_lost || b.is_lost)};
    }
    friend truth operator||(truth a, truth b) {
        return {a.holds || b.holds, a.is_lost || b.is_lost};
    }
    // Else the built-in operators would match as well.
    friend truth operator&&(truth a, bool b) { return a && truth(b); }
    friend truth operator&&(bool a, truth b) { return truth(a) && b; }
    friend truth operator||(truth a, bool b) { return a || truth(b); }
    friend truth operator||(bool a, truth b) { return truth(a) || b; }
};

// A whole number whose arithmetic never traps. What overflows, or divides by zero, is marked as
// lost, and so is all that is made of it.
class wide {
    __extension__ typedef __int128 number;
    __extension__ typedef unsigned __int128 bits;

    // A value and not a flag, so that a wide travels in registers.
    static constexpr number lost = (number)((bits)1 << 127);
    number value;

    static wide of(bits value, bool is_lost) {
        return is_lost || value + ((bits)1 << 125) >= (bits)1 << 126 ? lost : (number)value;
    }
    static bool any_lost(wide a, wide b) { return a.value == lost || b.value == lost; }
    static truth may(bool holds, wide a, wide b) { return {holds, any_lost(a, b)}; }
    bool is_short() const { return value == (long)value; }

  public:
    template <class Integer> wide(Integer value) : value(value) {}
    wide(truth value) : value(value.is_lost ? lost : value.holds) {}

    // Whether it can be an offset in an address space.
    bool is_offset() const {
        return is_short() && as<long>() > -(1L << 60) && as<long>() < 1L << 60;
    }
    template <class Integer> Integer as() const { return (Integer)value; }

    GPUPP_CALLED friend wide operator+(wide a, wide b) {
        return of((bits)a.value + (bits)b.value, any_lost(a, b));
    }
    GPUPP_CALLED friend wide operator-(wide a, wide b) {
        return of((bits)a.value - (bits)b.value, any_lost(a, b));
    }
    friend wide operator-(wide a) { return 0 - a; }
    GPUPP_CALLED friend wide operator*(wide a, wide b) {
        const bool is_safe =
            (a.is_short() && b.is_short()) ||
            (!any_lost(a, b) && __builtin_fabs((double)a.value * (double)b.value) < 0x1p125);
        return of((bits)a.value * (bits)b.value, !is_safe);
    }
    GPUPP_CALLED friend wide operator/(wide a, wide b) {
        return may(b.value == 0, a, b) ? lost : a.value / b.value;
    }
    friend wide operator%(wide a, wide b) { return a - a / b * b; }
    friend wide operator&(wide a, wide b) { return of((bits)(a.value & b.value), any_lost(a, b)); }
    friend wide operator|(wide a, wide b) { return of((bits)(a.value | b.value), any_lost(a, b)); }
    friend wide operator^(wide a, wide b) { return of((bits)(a.value ^ b.value), any_lost(a, b)); }

    friend truth operator==(wide a, wide b) { return may(a.value == b.value, a, b); }
    friend truth operator!=(wide a, wide b) { return may(a.value != b.value, a, b); }
    friend truth operator>=(wide a, wide b) { return may(a.value >= b.value, a, b); }
    friend truth operator<(wide a, wide b) { return may(a.value < b.value, a, b); }

    friend wide least(wide a, wide b);
    friend wide choose(truth condition, wide then, wide otherwise);
    template <class Integer> friend wide wrapped(wide value);
};

// What a stub hands on of a wide. Made from a plain integer, it costs next to nothing.
struct offset {
    long value;
    bool is_known; // as in wide::is_offset

    offset(wide number) : value(number.as<long>()), is_known(number.is_offset()) {}
    template <class Integer> offset(Integer number) : offset(wide(number)) {}
};

// What is lost is below all else.
inline wide least(wide a, wide b) { return a.value < b.value ? a : b; }
inline wide greatest(wide a, wide b) { return -least(-a, -b); }
inline wide floor_divide(wide a, wide b) {
    const wide quotient = a / b, rest = a - quotient * b;
    return rest != 0 && bool(rest < 0) != bool(b < 0) ? quotient - 1 : quotient;
}
inline wide power_of_two(wide exponent) {
    return exponent * 0 + (1UL << greatest(0, least(exponent, 63)).as<int>());
}
inline wide choose(truth condition, wide then, wide otherwise) {
    return condition.is_lost ? wide::lost : condition.holds ? then : otherwise;
}
template <class Integer> inline wide wrapped(wide value) {
    return wide::of((wide::bits)(wide::number)value.as<Integer>(), value.value == wide::lost);
}

} // namespace gpupp

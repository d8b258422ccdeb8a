// The arithmetic of a stub's ranges and tests.
#pragma once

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

    number value;
    bool is_lost;

    static wide of(bits value, bool is_lost) {
        wide result = 0;
        result.value = (number)value;
        result.is_lost = is_lost || value + ((bits)1 << 125) >= (bits)1 << 126;
        return result;
    }
    static truth may(bool holds, wide a, wide b) { return {holds, a.is_lost || b.is_lost}; }
    bool is_short() const { return value == (long)value; }

  public:
    template <class Integer> wide(Integer value) : value(value), is_lost(false) {}
    wide(truth value) : value(value.holds), is_lost(value.is_lost) {}

    // Whether it can be an offset in an address space.
    bool is_offset() const { return !is_lost && value > -(1L << 60) && value < 1L << 60; }
    template <class Integer> Integer as() const { return (Integer)value; }

    friend wide operator+(wide a, wide b) {
        return of((bits)a.value + (bits)b.value, a.is_lost || b.is_lost);
    }
    friend wide operator-(wide a, wide b) {
        return of((bits)a.value - (bits)b.value, a.is_lost || b.is_lost);
    }
    friend wide operator-(wide a) { return 0 - a; }
    friend wide operator*(wide a, wide b) {
        const bool is_safe = (a.is_short() && b.is_short()) ||
                             __builtin_fabs((double)a.value * (double)b.value) < 0x1p125;
        return of((bits)a.value * (bits)b.value, a.is_lost || b.is_lost || !is_safe);
    }
    friend wide operator/(wide a, wide b) {
        return may(b.value == 0, a, b) ? of(0, true) : of((bits)(a.value / b.value), false);
    }
    friend wide operator%(wide a, wide b) { return a - a / b * b; }
    friend wide operator&(wide a, wide b) {
        return of((bits)(a.value & b.value), a.is_lost || b.is_lost);
    }
    friend wide operator|(wide a, wide b) {
        return of((bits)(a.value | b.value), a.is_lost || b.is_lost);
    }
    friend wide operator^(wide a, wide b) {
        return of((bits)(a.value ^ b.value), a.is_lost || b.is_lost);
    }

    friend truth operator==(wide a, wide b) { return may(a.value == b.value, a, b); }
    friend truth operator!=(wide a, wide b) { return may(a.value != b.value, a, b); }
    friend truth operator>=(wide a, wide b) { return may(a.value >= b.value, a, b); }
    friend truth operator<(wide a, wide b) { return may(a.value < b.value, a, b); }

    friend wide least(wide a, wide b);
    friend wide choose(truth condition, wide then, wide otherwise);
    template <class Integer> friend wide wrapped(wide value);
};

inline wide least(wide a, wide b) {
    return wide::of((wide::bits)(a.value < b.value ? a.value : b.value), a.is_lost || b.is_lost);
}
inline wide greatest(wide a, wide b) { return -least(-a, -b); }
inline wide floor_divide(wide a, wide b) {
    const wide quotient = a / b, rest = a - quotient * b;
    return rest != 0 && bool(rest < 0) != bool(b < 0) ? quotient - 1 : quotient;
}
inline wide power_of_two(wide exponent) {
    return exponent * 0 + (1UL << greatest(0, least(exponent, 63)).as<int>());
}
inline wide choose(truth condition, wide then, wide otherwise) {
    return condition.is_lost ? wide::of(0, true) : condition.holds ? then : otherwise;
}
template <class Integer> inline wide wrapped(wide value) {
    return wide::of((wide::bits)(wide::number)value.as<Integer>(), value.is_lost);
}

} // namespace gpupp

// The few type functions that the dialects need; <type_traits> would cost compile time.
#pragma once

namespace gpupp {

template <class T> struct same_type {
    using type = T;
};
// T itself: it keeps a parameter out of deduction, and lets `float[8]` stand before a name.
template <class T> using same = typename same_type<T>::type;

template <int bytes> struct unsigned_of_size;
template <> struct unsigned_of_size<4> : same_type<unsigned> {};
template <> struct unsigned_of_size<8> : same_type<unsigned long long> {};
template <class T> using bits_of = typename unsigned_of_size<sizeof(T)>::type;

} // namespace gpupp

// For unpacking the array of addresses in which the runtime passes a kernel's arguments.
#pragma once

namespace gpupp {

template <int... positions> struct position_list {};

template <int count, int... positions>
struct count_down : count_down<count - 1, count - 1, positions...> {};
template <int... positions> struct count_down<0, positions...> {
    using type = position_list<positions...>;
};

template <int count> using positions_below = typename count_down<count>::type;

} // namespace gpupp

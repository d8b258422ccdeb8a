// Recovers a kernel's typed arguments from the array of addresses that the runtime passes.
#pragma once

namespace gpupp {

template <int... positions> struct position_list {};
template <int count, int... positions>
struct positions_below : positions_below<count - 1, count - 1, positions...> {};
template <int... positions>
struct positions_below<0, positions...> : position_list<positions...> {};

template <class... Parameters, class Function, int... positions>
void apply_at(Function function, [[maybe_unused]] void **arguments, position_list<positions...>) {
    function(*static_cast<Parameters *>(arguments[positions])...);
}

template <class... Parameters, class Function>
void apply_arguments(Function function, void **arguments) {
    apply_at<Parameters...>(function, arguments, positions_below<sizeof...(Parameters)>{});
}

} // namespace gpupp

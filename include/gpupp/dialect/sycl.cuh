// The primitives of dialect.cuh for SYCL, with the extensions of DPC++. A kernel is an ordinary
// function, which `invoke` wraps in a function object.
#pragma once

#include "arguments.cuh"
#include "sycl_call.hpp"
#include "sycl_library.cuh"

#include <sycl/ext/oneapi/work_group_static.hpp>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)

#define GPUPP_SHARED(type, name)                                                                   \
    struct gpupp_shared_##name;                                                                    \
    ::gpupp::same<type> &name = ::gpupp::shared_variable<type, gpupp_shared_##name>()
#define GPUPP_UNROLL _Pragma("unroll")
#define GPUPP_UNROLL_BY_2 _Pragma("unroll 2")
#define GPUPP_NO_UNROLL _Pragma("unroll 1")

namespace gpupp {

namespace oneapi = sycl::ext::oneapi;

template <class T> struct alignas(T) bytes_for {
    char bytes[sizeof(T)];
};

// One per declaration. DPC++ rejects it as a static variable in a function template.
template <class T, class Declaration>
static oneapi::experimental::work_group_static<bytes_for<T>> local_storage;

template <class T, class Declaration> T &shared_variable() {
    return *reinterpret_cast<T *>(&local_storage<T, Declaration>);
}

using local_pointer = sycl::decorated_local_ptr<char>::pointer;

// Only the function object can reach its accessor, so it leaves the address here.
inline local_pointer &dynamic_shared_address() {
    GPUPP_SHARED(local_pointer, address);
    return address;
}

inline sycl::nd_item<3> this_item() { return oneapi::this_work_item::get_nd_item<3>(); }

// x is the last dimension.
inline unsigned thread_index(int axis) { return unsigned(this_item().get_local_id(2 - axis)); }
inline unsigned block_size(int axis) { return unsigned(this_item().get_local_range(2 - axis)); }
inline unsigned block_index(int axis) { return unsigned(this_item().get_group(2 - axis)); }
inline unsigned grid_size(int axis) { return unsigned(this_item().get_group_range(2 - axis)); }

inline void barrier() { sycl::group_barrier(this_item().get_group()); }

// Every thread is a warp of its own, so reductions go through local memory. Devices differ in how
// they cut a work-group into sub-groups, and Intel's CPU runtime miscompiles some of their
// shuffles.
constexpr unsigned warp_size = 1;
inline unsigned shuffle_down(unsigned word, unsigned, unsigned) { return word; }

inline unsigned shuffle_in_group(unsigned word, unsigned, unsigned) { return word; }
inline void barrier_in_group(unsigned) {}
inline unsigned lanes_agreeing(unsigned, unsigned) { return 1; }

inline void let_others_run() {}
inline void fence_device() {
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
}
inline void fence_system() {
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::system);
}

inline char *dynamic_shared() { return (char *)dynamic_shared_address(); }

template <class T>
using atomic_view = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

template <class T> T compare_and_swap(T *address, same<T> expected, same<T> desired) {
    atomic_view<T>(*address).compare_exchange_strong(expected, desired);
    return expected;
}

#define GPUPP_NATIVE(operation)                                                                    \
    template <class T> T native_##operation(T *address, same<T> value) {                           \
        return atomic_view<T>(*address).fetch_##operation(value);                                  \
    }
GPUPP_NATIVE(add)
GPUPP_NATIVE(min)
GPUPP_NATIVE(max)
GPUPP_NATIVE(and)
GPUPP_NATIVE(or)
GPUPP_NATIVE(xor)
#undef GPUPP_NATIVE

// SYCL has nothing of the kind, so gpupp refuses the code that would call it.
[[noreturn]] void end_thread();

inline void assume(bool) {}

template <int alignment, class T> T *assume_aligned(T *pointer) {
    return static_cast<T *>(__builtin_assume_aligned(pointer, alignment));
}

template <int position, class T> struct argument_at {
    T value;
};

template <auto kernel, class Positions, class... Parameters> struct kernel_object;
template <auto kernel, int... positions, class... Parameters>
struct kernel_object<kernel, position_list<positions...>, Parameters...> {
    struct values : argument_at<positions, Parameters>... {};
    using Aligned = sycl::vec<int, 4>;

    values arguments;
    sycl::local_accessor<Aligned> shared;

    static void submit(sycl_call &call, [[maybe_unused]] void **addresses) {
        const size_t length = call.shared_bytes / sizeof(Aligned) + 1;
        call.handler->parallel_for(
            call.range, kernel_object{{{*static_cast<Parameters *>(addresses[positions])}...},
                                      {length, *call.handler}});
    }

    void operator()(sycl::nd_item<3>) const {
#ifdef __SYCL_DEVICE_ONLY__ // or the host's object would hold a copy of every kernel
        if (this_item().get_local_linear_id() == 0) {
            auto *start = shared.template get_multi_ptr<sycl::access::decorated::yes>().get();
            dynamic_shared_address() = (local_pointer)start;
        }
        barrier();
        kernel(static_cast<const argument_at<positions, Parameters> &>(arguments).value...);
#endif
    }
};

template <auto kernel, class... Parameters>
auto object_for(void (*)(Parameters...))
    -> kernel_object<kernel, positions_below<sizeof...(Parameters)>, Parameters...>;

template <auto kernel> void invoke(void *context, void **arguments) {
    using Object = decltype(object_for<kernel>(kernel));
    sycl_call &call = *static_cast<sycl_call *>(context);
    if (call.handler)
        Object::submit(call, arguments);
    else
        call.id = sycl::get_kernel_id<Object>();
}

} // namespace gpupp

// The back end for SYCL devices, over DPC++. No exception leaves this file.
#include <gpupp/dialect/sycl_call.hpp>

extern "C" {
#include "backend/error_text.h"
}

#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <mutex>
#include <vector>

struct BackendStream : sycl::queue {
    using sycl::queue::queue;
};

struct BackendEvent {
    std::chrono::steady_clock::time_point time;
};

namespace {

namespace info = sycl::info::device;

constexpr size_t own_parameter_bytes = 64;      // the accessor of the dynamic shared memory
constexpr size_t most_threads_per_block = 1024; // what the reductions have room for

thread_local int current_device;
std::atomic<bool> is_lost, has_ended;

template <class Step> BackendStatus attempt(Step step) {
    try {
        step();
        return BACKEND_OK;
    } catch (const sycl::exception &error) {
        if (error.code() == sycl::errc::memory_allocation)
            return fail(BACKEND_OUT_OF_MEMORY, "out of memory");
        return fail(is_lost ? BACKEND_LOST : BACKEND_FAILED, "%s", error.what());
    } catch (const std::bad_alloc &) {
        return fail(BACKEND_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception &error) {
        return fail(BACKEND_FAILED, "%s", error.what());
    }
}

bool is_usable(const sycl::device &device) {
    return device.has(sycl::aspect::usm_device_allocations) &&
           device.has(sycl::aspect::usm_host_allocations);
}

// The platform that SYCL itself prefers, as one GPU may be listed by several.
std::vector<sycl::device> find_devices() {
    const sycl::device preferred(sycl::default_selector_v);
    std::vector<sycl::device> found =
        preferred.get_platform().get_devices(preferred.get_info<info::device_type>());
    std::erase_if(found, [](const sycl::device &device) { return !is_usable(device); });
    return found;
}

// Never destroyed, since data may still be fetched while the program exits.
const std::vector<sycl::device> &devices() {
    static const auto *const all = new std::vector<sycl::device>(find_devices());
    return *all;
}

const sycl::device &device() { return devices().at(current_device); }

const sycl::context &context() {
    static const auto *const shared =
        new sycl::context(devices().at(0).get_platform().khr_get_default_context());
    return *shared;
}

BackendStatus count_devices(int *count) {
    *count = 0;
    if (attempt([&] { *count = int(devices().size()); }) != BACKEND_OK)
        return fail(BACKEND_FAILED, "SYCL finds no device; see what sycl-ls says");
    if (*count == 0)
        return fail(BACKEND_FAILED,
                    "SYCL's default device lacks unified shared memory; pick another with "
                    "ONEAPI_DEVICE_SELECTOR");
    return BACKEND_OK;
}

BackendStatus use_device(int number) {
    return attempt([&] {
        (void)devices().at(number);
        current_device = number;
    });
}

// Registered once SYCL has started, so that it runs before that shuts down.
void claim_device(int) {
    std::atexit([] { has_ended = true; });
}

BackendStatus check_claim(bool) {
    return has_ended ? fail(BACKEND_ENDED, "the program is exiting, and SYCL has shut down")
                     : BACKEND_OK;
}

int threads_per_block(const sycl::device &device) {
    return int(std::min(device.get_info<info::max_work_group_size>(), most_threads_per_block));
}

// SYCL cannot say how much of it a kernel's reductions take, so a quarter is left for them.
size_t shared_per_block(const sycl::device &device) {
    return device.get_info<info::local_mem_size>() / 4 * 3;
}

// Blocks are rounded to this.
int widest_sub_group(const sycl::device &device) {
    return int(std::ranges::max(device.get_info<info::sub_group_sizes>()));
}

BackendStatus device_limits(int number, DeviceLimits *limits) {
    using max_work_groups = sycl::ext::oneapi::experimental::info::device::max_work_groups<3>;
    return attempt([&] {
        const sycl::device &device = devices().at(number);
        *limits = {};
        snprintf(limits->name, sizeof limits->name, "%s", device.get_info<info::name>().c_str());
        limits->processors = int(device.get_info<info::max_compute_units>());
        limits->warp_size = widest_sub_group(device);
        limits->lacks_lane_groups = true;
        limits->threads_per_block = limits->threads_per_processor = threads_per_block(device);
        for (int axis = 0; axis < 3; axis++) {
            limits->block[axis] =
                long(std::min<size_t>(device.get_info<info::max_work_item_sizes<3>>()[2 - axis],
                                      limits->threads_per_block));
            limits->grid[axis] =
                long(std::min<size_t>(device.get_info<max_work_groups>()[2 - axis], INT_MAX));
        }
        limits->shared_per_block = limits->static_shared_per_block = shared_per_block(device);
        limits->parameter_bytes = device.get_info<info::max_parameter_size>() - own_parameter_bytes;
        limits->memory_bytes = device.get_info<info::global_mem_size>();
    });
}

BackendStatus kernel_limits(const gpupp_kernel *kernel, KernelLimits *limits) {
    *limits = {};
    return attempt([&] {
        limits->threads_per_block = threads_per_block(device());
        if (!kernel->invoke)
            return;
        gpupp::sycl_call call = {};
        kernel->invoke(&call, nullptr);
        const sycl::kernel built = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
                                       context(), {device()}, {*call.id})
                                       .get_kernel(*call.id);
        const size_t most =
            built.get_info<sycl::info::kernel_device_specific::work_group_size>(device());
        limits->threads_per_block = int(std::min<size_t>(limits->threads_per_block, most));
    });
}

// SYCL has no query for occupancy, so a processor is taken to hold the threads of the largest
// block.
BackendStatus blocks_per_processor(const gpupp_kernel *, int threads, size_t shared_bytes,
                                   int *blocks) {
    return attempt([&] {
        const size_t by_shared = shared_per_block(device()) / std::max<size_t>(shared_bytes, 1);
        *blocks =
            int(std::min<size_t>(threads_per_block(device()) / std::max(threads, 1), by_shared));
    });
}

BackendStatus reserve_shared(const gpupp_kernel *, size_t) { return BACKEND_OK; }
BackendStatus reserve_nothing(size_t) { return BACKEND_OK; }

BackendStatus allocate_as(sycl::usm::alloc kind, size_t bytes, void **memory) {
    return attempt([&] {
        *memory = sycl::aligned_alloc(256, bytes, device(), context(), kind);
        if (!*memory && bytes > 0)
            throw std::bad_alloc();
    });
}

BackendStatus allocate(size_t bytes, void **memory) {
    return allocate_as(sycl::usm::alloc::device, bytes, memory);
}

BackendStatus allocate_pinned(size_t bytes, void **memory) {
    return allocate_as(sycl::usm::alloc::host, bytes, memory);
}

std::mutex streams_lock;
std::vector<BackendStream *> &streams() { // made at first use, which may be in a constructor
    static auto *const all = new std::vector<BackendStream *>;
    return *all;
}

// Unlike CUDA's, SYCL's free does not wait for the kernels that still use the memory.
void release(void *memory) {
    attempt([&] {
        std::unique_lock<std::mutex> lock(streams_lock);
        for (BackendStream *stream : streams())
            stream->wait();
        lock.unlock();
        sycl::free(memory, context());
    });
}

BackendStatus free_memory(size_t *bytes) {
    return attempt([&] {
        *bytes = device().has(sycl::aspect::ext_intel_free_memory)
                     ? device().get_info<sycl::ext::intel::info::device::free_memory>()
                     : device().get_info<info::global_mem_size>();
    });
}

sycl::usm::alloc kind_of(const void *pointer) {
    sycl::usm::alloc kind = sycl::usm::alloc::unknown;
    attempt([&] { kind = sycl::get_pointer_type(pointer, context()); });
    return kind;
}

bool is_managed(const void *pointer) { return kind_of(pointer) == sycl::usm::alloc::shared; }

bool is_device_memory(const void *pointer) {
    return kind_of(pointer) == sycl::usm::alloc::device || is_managed(pointer);
}

void rethrow_fault(const sycl::exception_list &faults) {
    for (const std::exception_ptr &fault : faults) {
        is_lost = true;
        std::rethrow_exception(fault);
    }
}

BackendStatus stream_create(BackendStream **stream) {
    return attempt([&] {
        *stream = new BackendStream(context(), device(), rethrow_fault,
                                    sycl::property::queue::in_order());
        const std::lock_guard<std::mutex> lock(streams_lock);
        streams().push_back(*stream);
    });
}

void stream_destroy(BackendStream *stream) {
    attempt([&] { stream->wait(); });
    const std::lock_guard<std::mutex> lock(streams_lock);
    std::erase(streams(), stream);
    delete stream;
}

BackendStatus copy(BackendStream *stream, void *to, const void *from, size_t bytes) {
    return attempt([&] { stream->memcpy(to, from, bytes); });
}

// SYCL reads the source only when the copy's turn comes, and the caller may change it before that.
BackendStatus upload(BackendStream *stream, void *to, const void *from, size_t bytes) {
    return attempt([&] { stream->memcpy(to, from, bytes).wait_and_throw(); });
}

BackendStatus fill(BackendStream *stream, void *memory, int byte, size_t bytes) {
    return attempt([&] { stream->memset(memory, byte, bytes); });
}

BackendStatus launch(BackendStream *stream, const gpupp_kernel *kernel, const LaunchShape *shape,
                     void **arguments) {
    const sycl::range<3> block(shape->block[2], shape->block[1], shape->block[0]);
    const sycl::range<3> grid(shape->grid[2], shape->grid[1], shape->grid[0]);
    gpupp::sycl_call call = {};
    call.range = {grid * block, block};
    call.shared_bytes = shape->shared_bytes;
    return attempt([&] {
        stream->submit([&](sycl::handler &handler) {
            call.handler = &handler;
            kernel->invoke(&call, arguments);
        });
    });
}

BackendStatus stream_wait(BackendStream *stream) {
    return attempt([&] { stream->wait_and_throw(); });
}

// SYCL promises neither progress nor that the host sees a kernel's writes before a wait.
BackendStatus stream_poll(BackendStream *stream, bool *is_idle) {
    const BackendStatus status = stream_wait(stream);
    *is_idle = status == BACKEND_OK;
    return status;
}

// A queue that records times slows every launch, so the host's clock is read after a wait.
BackendStatus event_record(BackendStream *stream, BackendEvent **event) {
    return attempt([&] {
        stream->wait_and_throw();
        *event = new BackendEvent{std::chrono::steady_clock::now()};
    });
}

BackendStatus event_seconds(BackendEvent *start, BackendEvent *end, double *seconds) {
    *seconds = std::chrono::duration<double>(end->time - start->time).count();
    delete start;
    delete end;
    return BACKEND_OK;
}

} // namespace

const BackendOps gpupp_backend = {
    .name = "sycl",
    .last_error = last_error,
    .count_devices = count_devices,
    .use_device = use_device,
    .device_limits = device_limits,
    .kernel_limits = kernel_limits,
    .blocks_per_processor = blocks_per_processor,
    .reserve_shared = reserve_shared,
    .reserve_stack = reserve_nothing,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release,
    .free_memory = free_memory,
    .is_device_memory = is_device_memory,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .upload = upload,
    .download = copy,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .wait = stream_wait,
    .poll = stream_poll,
    .event_record = event_record,
    .event_seconds = event_seconds,
    .claim_device = claim_device,
    .check_claim = check_claim,
    .is_managed = is_managed,
    .range_push = nullptr,
    .range_pop = nullptr,
};

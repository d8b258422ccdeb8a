/* What the emulator's <cuda_runtime.h> calls: the back end, with CUDA's ways of reporting errors.
 */
#include "base/backend.h"

#include <gpupp/emu/cuda_runtime.h>

#include <string.h>

static __thread cudaError_t untaken_error, described_error;

static int report(BackendStatus status) {
    static const cudaError_t errors[] = {
        [BACKEND_OUT_OF_MEMORY] = cudaErrorMemoryAllocation,
        [BACKEND_FAILED] = cudaErrorInvalidValue,
        [BACKEND_LOST] = cudaErrorLaunchFailure,
    };
    if (status == BACKEND_OK)
        return cudaSuccess;
    untaken_error = described_error = errors[status];
    return errors[status];
}

int gpupp_emu_allocate(void **device, unsigned long bytes) {
    return report(gpupp_backend.allocate(bytes, device));
}

int gpupp_emu_release(void *device) {
    void *start;
    gpupp_backend.find_allocation(device, &start);
    if (start != device) {
        described_error = cudaSuccess;
        untaken_error = cudaErrorInvalidValue;
        return cudaErrorInvalidValue;
    }
    gpupp_backend.release(device);
    return gpupp_emu_wait();
}

int gpupp_emu_copy(void *to, const void *from, unsigned long bytes, int kind) {
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    if (kind == cudaMemcpyDefault) {
        to_device = gpupp_backend.is_device_memory(to);
        from_device = gpupp_backend.is_device_memory(from);
    }
    if (to_device && from_device)
        return report(gpupp_backend.copy(NULL, to, from, bytes));
    if (to_device)
        return report(gpupp_backend.upload(NULL, to, from, bytes));
    if (from_device)
        return report(gpupp_backend.download(NULL, to, from, bytes));
    memcpy(to, from, bytes);
    return gpupp_emu_wait();
}

int gpupp_emu_fill(void *device, int byte, unsigned long bytes) {
    return report(gpupp_backend.fill(NULL, device, byte, bytes));
}

int gpupp_emu_reserve_shared(const void *entry, unsigned long bytes) {
    return report(gpupp_backend.reserve_shared(&(gpupp_kernel){.entry = entry}, bytes));
}

int gpupp_emu_launch(gpupp_kernel kernel, const unsigned grid[3], const unsigned block[3],
                     void **arguments, unsigned long shared_bytes) {
    LaunchShape shape = {
        {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, .shared_bytes = shared_bytes};
    return report(gpupp_backend.launch(NULL, &kernel, &shape, arguments));
}

int gpupp_emu_wait(void) { return report(gpupp_backend.wait(NULL)); }

int gpupp_emu_take_error(void) {
    cudaError_t error = untaken_error;
    untaken_error = cudaSuccess;
    return (int)error;
}

const char *gpupp_emu_error_text(int error) {
    if (error == cudaSuccess)
        return "no error";
    if (error == (int)described_error)
        return gpupp_backend.last_error();
    if (error == cudaErrorMemoryAllocation)
        return "out of memory";
    return error == cudaErrorLaunchFailure ? "a kernel faulted" : "invalid argument";
}

/* The back end for AMD's GPUs: HIP's names, limits and errors. */
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

#define VENDOR_NAME "hip"
#define API(name) hip##name
#define ATTRIBUTE(name) hipDeviceAttribute##name
#define ALLOCATE_PINNED(host, bytes)                                                               \
    hipHostMalloc(host, bytes, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent)
#define RELEASE_PINNED hipHostFree
#define PROCESSOR_COUNT hipDeviceAttributeMultiprocessorCount
#define MEMORY_BUS_WIDTH hipDeviceAttributeMemoryBusWidth
typedef hipDeviceProp_t DeviceProperties;
typedef hipDeviceAttribute_t DeviceAttribute;

#include "backend/cuda_like.h"

static BackendStatus explain_no_code(void) {
    int device = 0;
    DeviceProperties properties = {.gcnArchName = "NAME"};
    ignore(hipGetDevice(&device));
    ignore(hipGetDeviceProperties(&properties, device));
    return fail(BACKEND_FAILED,
                "this program holds no code that this GPU can run; rebuild with --gpu-arch=%s",
                properties.gcnArchName);
}

static BackendStatus explain(hipError_t error) {
    const char *text = hipGetErrorString(error);
    switch (error) {
    case hipErrorOutOfMemory: return fail(BACKEND_OUT_OF_MEMORY, "out of memory");
    case hipErrorNoDevice:
    case hipErrorInvalidDevice:
    case hipErrorInsufficientDriver:
        return fail(BACKEND_FAILED, "HIP finds no AMD GPU; see what rocminfo says, and that you "
                                    "may open /dev/kfd");
    case hipErrorNoBinaryForGpu:
    case hipErrorInvalidDeviceFunction:
    case hipErrorSharedObjectInitFailed: return explain_no_code();
    case hipErrorIllegalAddress:
    case hipErrorLaunchFailure:
    case hipErrorAssert:
    case hipErrorLaunchTimeOut:
    case hipErrorECCNotCorrectable:
    case hipErrorContextIsDestroyed: return fail(BACKEND_LOST, "%s", text);
    case hipErrorDeinitialized: return fail(BACKEND_ENDED, "the program is exiting: %s", text);
    default: return fail(BACKEND_FAILED, "%s", text);
    }
}

static BackendStatus count_devices(int *count) { return check(hipGetDeviceCount(count)); }

/* HIP cannot tell a choice of device 0 from no choice, nor one context from the next. */
static int users_device(void) {
    int device = 0;
    ignore(hipGetDevice(&device));
    return device > 0 ? device : -1;
}
static void note_context(void) {}
static BackendStatus check_context(void) { return BACKEND_OK; }

static size_t find_allocation(const void *pointer, void **start) {
    size_t bytes = 0;
    hipError_t error = hipMemGetAddressRange(start, &bytes, (void *)pointer);
    ignore(error);
    return error == hipSuccess ? bytes : 0;
}

static PointerKind pointer_kind(const void *pointer) {
    hipPointerAttribute_t attributes;
    hipError_t error = hipPointerGetAttributes(&attributes, pointer);
    ignore(error);
    if (error != hipSuccess)
        return POINTER_PAGEABLE;
#if HIP_VERSION_MAJOR >= 6
    if (attributes.type == hipMemoryTypeUnregistered)
        return POINTER_PAGEABLE;
    bool is_on_host = attributes.type == hipMemoryTypeHost;
#else
    bool is_on_host = attributes.memoryType == hipMemoryTypeHost;
#endif
    return attributes.isManaged ? POINTER_MANAGED : is_on_host ? POINTER_PINNED : POINTER_DEVICE;
}

static void add_vendor_limits(int device, DeviceLimits *limits) {
    (void)device;
    limits->shared_per_block = limits->static_shared_per_block;
    limits->parameter_bytes = 4096;
    /* The hardware counts an axis in threads, in 32 bits. */
    for (int axis = 0; axis < 3; axis++)
        if (limits->grid[axis] > UINT32_MAX / limits->block[axis])
            limits->grid[axis] = UINT32_MAX / limits->block[axis];
}

/* All of the shared memory is there without asking. */
static BackendStatus reserve_shared(const gpupp_kernel *kernel, size_t dynamic_bytes) {
    (void)kernel;
    (void)dynamic_bytes;
    return BACKEND_OK;
}

static BackendStatus reserve_stack(size_t bytes_per_thread) {
#if HIP_VERSION >= 50300000
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    size_t current = 0;
    pthread_mutex_lock(&lock);
    BackendStatus status = ON_DEVICE(hipDeviceGetLimit(&current, hipLimitStackSize));
    if (status == BACKEND_OK && current < bytes_per_thread)
        status = ON_DEVICE(hipDeviceSetLimit(hipLimitStackSize, bytes_per_thread));
    pthread_mutex_unlock(&lock);
    return status;
#else
    enum { COMPILED_IN_BYTES = 16384 };
    if (bytes_per_thread > COMPILED_IN_BYTES)
        return fail(BACKEND_FAILED, "before release 5.3, HIP gives a recursion %d bytes of stack",
                    COMPILED_IN_BYTES);
    return BACKEND_OK;
#endif
}

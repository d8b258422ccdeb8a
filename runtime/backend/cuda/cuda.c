/* The back end for NVIDIA's GPUs: CUDA's names, limits and errors. */
#include <cuda_runtime_api.h>

#define VENDOR_NAME "cuda"
#define API(name) cuda##name
#define ATTRIBUTE(name) cudaDevAttr##name
#define ALLOCATE_PINNED(host, bytes)                                                               \
    cudaHostAlloc(host, bytes, cudaHostAllocPortable | cudaHostAllocMapped)
#define RELEASE_PINNED cudaFreeHost
typedef struct cudaDeviceProp DeviceProperties;

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_RANGES
static void range_push(const char *name) { nvtxRangePushA(name); }
static void range_pop(void) { nvtxRangePop(); }
#endif

#if CUDART_VERSION >= 12050
#include <cuda.h>
#define HAS_SHORTCUTS
#endif

#include "backend/cuda_like.h"

static pthread_mutex_t settings_lock = PTHREAD_MUTEX_INITIALIZER;

static BackendStatus explain_driver(void) {
    int driver = 0;
    ignore(cudaDriverGetVersion(&driver));
    if (driver == 0)
        return fail(BACKEND_FAILED, "no NVIDIA driver is installed; install one, or build with "
                                    "--backend=emu to run kernels without a GPU");
    return fail(BACKEND_FAILED,
                "the NVIDIA driver supports CUDA %d.%d, but this program was built with CUDA "
                "%d.%d; update the driver, or rebuild with an older toolkit",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                CUDART_VERSION % 1000 / 10);
}

static BackendStatus explain_no_device(void) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible)
        return fail(BACKEND_FAILED, "the NVIDIA driver shows no GPU with CUDA_VISIBLE_DEVICES='%s'",
                    visible);
    return fail(BACKEND_FAILED, "the NVIDIA driver finds no GPU; see what nvidia-smi says");
}

static BackendStatus explain_no_code(cudaError_t error) {
    int device = 0;
    int major = 0;
    int minor = 0;
    ignore(cudaGetDevice(&device));
    ignore(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
    ignore(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
    const char *cause = error == cudaErrorUnsupportedPtxVersion
                            ? "the NVIDIA driver is older than the toolkit that built this program"
                            : "this program holds no code that this GPU can run";
    return fail(BACKEND_FAILED, "%s (%s); rebuild with --gpu-arch=sm_%d%d", cause,
                cudaGetErrorName(error), major, minor);
}

static BackendStatus explain(cudaError_t error) {
    const char *text = cudaGetErrorString(error);
    switch (error) {
    case cudaErrorMemoryAllocation: return fail(BACKEND_OUT_OF_MEMORY, "%s", text);
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver: return explain_driver();
    case cudaErrorStubLibrary:
        return fail(BACKEND_FAILED, "the libcuda.so that was loaded is the toolkit's stub; take "
                                    "its 'stubs' folder out of LD_LIBRARY_PATH");
    case cudaErrorSystemDriverMismatch:
        return fail(BACKEND_FAILED, "NVIDIA's kernel module and its libcuda.so are of different "
                                    "versions; after a driver update, reboot");
    case cudaErrorNoDevice: return explain_no_device();
    case cudaErrorDevicesUnavailable:
        return fail(BACKEND_FAILED, "%s; pick another GPU with GPUPP_DEVICE", text);
    case cudaErrorInitializationError:
        return fail(BACKEND_FAILED, "%s; CUDA cannot be used in a child forked after a launch",
                    text);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled: return explain_no_code(error);
    case cudaErrorLaunchTimeout:
        return fail(BACKEND_LOST,
                    "%s; this GPU drives a display, which limits a kernel's time: "
                    "split the loop, or pick another GPU with GPUPP_DEVICE",
                    text);
    case cudaErrorIllegalAddress:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorAssert:
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorContextIsDestroyed:
    case cudaErrorCudartUnloading: return fail(BACKEND_LOST, "%s", text);
    default: return fail(BACKEND_FAILED, "%s (%s)", text, cudaGetErrorName(error));
    }
}

/* A function is known only to the copy of the CUDA runtime that it was linked with, but the
 * driver's handle for it works in all. If that cannot be had, the call that follows says why. */
static const void *function_from(gpupp_kernel_origin origin) {
#if CUDART_VERSION >= 12010
    __typeof__(&cudaGetKernel) get_kernel = (__typeof__(&cudaGetKernel))origin.get_kernel;
    cudaKernel_t handle;
    if (get_kernel && get_kernel != cudaGetKernel &&
        get_kernel(&handle, origin.function) == cudaSuccess)
        return handle;
#endif
    return origin.function;
}

static PointerKind pointer_kind(const void *pointer) {
    struct cudaPointerAttributes attributes;
    cudaError_t error = cudaPointerGetAttributes(&attributes, pointer);
    ignore(error);
    if (error != cudaSuccess || attributes.type == cudaMemoryTypeUnregistered)
        return POINTER_PAGEABLE;
    return attributes.type == cudaMemoryTypeHost ? POINTER_PINNED : POINTER_DEVICE;
}

static void add_vendor_limits(const DeviceProperties *properties, DeviceLimits *limits) {
    limits->shared_per_block = properties->sharedMemPerBlockOptin > properties->sharedMemPerBlock
                                   ? properties->sharedMemPerBlockOptin
                                   : properties->sharedMemPerBlock;
    limits->parameter_bytes = CUDART_VERSION >= 12010 && properties->major >= 7 ? 32764 : 4096;
}

static BackendStatus reserve_shared(const gpupp_kernel *kernel, size_t dynamic_bytes) {
    int bytes = dynamic_bytes < INT_MAX ? (int)dynamic_bytes : INT_MAX;
    const void *function = function_of(kernel);
    struct cudaFuncAttributes attributes;
    pthread_mutex_lock(&settings_lock);
    cudaError_t error = cudaFuncGetAttributes(&attributes, function);
    if (error == cudaSuccess && attributes.maxDynamicSharedSizeBytes < bytes)
        error = cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    pthread_mutex_unlock(&settings_lock);
    return check(error);
}

static BackendStatus raise_limit(enum cudaLimit limit, size_t bytes) {
    size_t current = 0;
    pthread_mutex_lock(&settings_lock);
    cudaError_t error = cudaDeviceGetLimit(&current, limit);
    if (error == cudaSuccess && current < bytes)
        error = cudaDeviceSetLimit(limit, bytes);
    pthread_mutex_unlock(&settings_lock);
    return check(error);
}

static BackendStatus reserve_stack(size_t bytes_per_thread) {
    return raise_limit(cudaLimitStackSize, bytes_per_thread);
}

static BackendStatus reserve_print_buffer(size_t bytes) {
    return raise_limit(cudaLimitPrintfFifoSize, bytes);
}

#ifdef HAS_SHORTCUTS
/* The driver's own launch skips the runtime's search for the function, a fifteenth of the cost. */
static __typeof__(&cuLaunchKernel) driver_launch;

static void find_driver_launch(void) {
    void *found = NULL;
    ignore(cudaGetDriverEntryPointByVersion("cuLaunchKernel", &found, 12000, cudaEnableLegacyStream,
                                            NULL));
    driver_launch = (__typeof__(driver_launch))found;
}

static BackendShortcut *shortcut_to(const gpupp_kernel *kernel) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver_launch);
    cudaFunction_t function = NULL;
    if (driver_launch)
        ignore(cudaGetFuncBySymbol(&function, function_of(kernel)));
    return (BackendShortcut *)function;
}

static bool launch_by_shortcut(BackendStream *stream, BackendShortcut *shortcut,
                               const LaunchShape *shape, void **arguments) {
    const unsigned *grid = shape->grid, *block = shape->block;
    return driver_launch((CUfunction)shortcut, grid[0], grid[1], grid[2], block[0], block[1],
                         block[2], (unsigned)shape->shared_bytes, (CUstream)stream, arguments,
                         NULL) == CUDA_SUCCESS;
}
#endif

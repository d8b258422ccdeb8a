/* The back end for NVIDIA's GPUs: CUDA's names, limits and errors. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#define VENDOR_NAME "cuda"
#define API(name) cuda##name
#define ATTRIBUTE(name) cudaDevAttr##name
#define ALLOCATE_PINNED(host, bytes)                                                               \
    cudaHostAlloc(host, bytes, cudaHostAllocPortable | cudaHostAllocMapped)
#define RELEASE_PINNED cudaFreeHost
#define PROCESSOR_COUNT cudaDevAttrMultiProcessorCount
#define MEMORY_BUS_WIDTH cudaDevAttrGlobalMemoryBusWidth
#define HAS_SHORTCUTS
typedef struct cudaDeviceProp DeviceProperties;
typedef enum cudaDeviceAttr DeviceAttribute;

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_RANGES
static void range_push(const char *name) { nvtxRangePushA(name); }
static void range_pop(void) { nvtxRangePop(); }
#endif

#include "backend/cuda_like.h"

static pthread_mutex_t settings_lock = PTHREAD_MUTEX_INITIALIZER;

/* What only the driver's own interface offers. */
static struct {
    __typeof__(&cuLaunchKernel) launch;
    __typeof__(&cuLaunchCooperativeKernel) launch_together;
    __typeof__(&cuCtxGetCurrent) current_context;
    __typeof__(&cuCtxGetId) context_id;
    __typeof__(&cuMemGetAddressRange) address_range;
} driver;

static CUcontext claimed_context;
static unsigned long long claimed_context_id; /* a reset leaves the handle as it was */

/* The driver maps memory into a stretch of addresses that AddressSanitizer would block. */
__attribute__((weak, visibility("default"))) const char *__asan_default_options(void) {
    return "protect_shadow_gap=0";
}
__attribute__((weak)) void __asan_init(void);

static BackendStatus explain_driver(void) {
    int version = 0;
    ignore(cudaDriverGetVersion(&version));
    if (version == 0)
        return fail(BACKEND_FAILED, "no NVIDIA driver is installed; install one, or build with "
                                    "--backend=emu to run kernels without a GPU");
    return fail(BACKEND_FAILED,
                "the NVIDIA driver supports CUDA %d.%d, but this program was built with CUDA "
                "%d.%d; update the driver, or rebuild with an older toolkit",
                version / 1000, version % 1000 / 10, CUDART_VERSION / 1000,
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
    const char *cause = error == cudaErrorUnsupportedPtxVersion
                            ? "the NVIDIA driver is older than the toolkit that built this program"
                            : "this program holds no code that this GPU can run";
    return fail(BACKEND_FAILED, "%s (%s); rebuild with --gpu-arch=sm_%d%d", cause,
                cudaGetErrorName(error),
                attribute(claimed_device, cudaDevAttrComputeCapabilityMajor),
                attribute(claimed_device, cudaDevAttrComputeCapabilityMinor));
}

static BackendStatus explain(cudaError_t error) {
    const char *text = cudaGetErrorString(error);
    switch (error) {
    case cudaErrorMemoryAllocation:
        return fail(BACKEND_OUT_OF_MEMORY, "%s%s", text,
                    __asan_init ? "; CUDA needs ASAN_OPTIONS=protect_shadow_gap=0" : "");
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
        return fail(BACKEND_FAILED,
                    "%s; a child cannot use CUDA if its parent had called it before the fork, if "
                    "only to count GPUs",
                    text);
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorInvalidResourceHandle:
        return fail(BACKEND_FAILED,
                    "%s; a constructor can launch only once CUDA knows the kernels, so compile "
                    "them with gpupp-cc, and give it no priority below 152",
                    text);
    case cudaErrorCudartUnloading:
        return fail(BACKEND_ENDED,
                    "the program is exiting, and CUDA has shut down, as it does before destructors "
                    "and the atexit functions that precede the first launch");
    case cudaErrorNoKernelImageForDevice:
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
    case cudaErrorContextIsDestroyed: return fail(BACKEND_LOST, "%s", text);
    default: return fail(BACKEND_FAILED, "%s (%s)", text, cudaGetErrorName(error));
    }
}

static void *driver_function(const char *name) {
    void *found = NULL;
#if CUDART_VERSION >= 12050
    ignore(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableLegacyStream, NULL));
#else
    ignore(cudaGetDriverEntryPoint(name, &found, cudaEnableLegacyStream, NULL));
#endif
    return found;
}

static void find_driver(void) {
    driver.launch = driver_function("cuLaunchKernel");
    driver.launch_together = driver_function("cuLaunchCooperativeKernel");
    driver.current_context = driver_function("cuCtxGetCurrent");
    driver.context_id = driver_function("cuCtxGetId");
    driver.address_range = driver_function("cuMemGetAddressRange");
}

/* The first two faults are gpupp-cc's to refuse, but another program may have done the link. */
static BackendStatus count_devices(int *count) {
    if (!dlsym(RTLD_DEFAULT, "dlsym"))
        return fail(BACKEND_FAILED, "a static program cannot load NVIDIA's driver; drop -static");
    int linked = CUDART_VERSION;
    BackendStatus status = check(cudaGetDeviceCount(count));
    ignore(cudaRuntimeGetVersion(&linked));
    if (status == BACKEND_OK && linked / 1000 != CUDART_VERSION / 1000)
        return fail(BACKEND_FAILED,
                    "gpupp was built with CUDA %d, but this program was linked with CUDA %d; use "
                    "one toolkit for both",
                    CUDART_VERSION / 1000, linked / 1000);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (status == BACKEND_OK)
        pthread_once(&once, find_driver);
    return status;
}

static CUcontext current_context(void) {
    CUcontext context = NULL;
    return driver.current_context && driver.current_context(&context) == CUDA_SUCCESS ? context
                                                                                      : NULL;
}

/* A thread that has chosen nothing is on device 0 too, but has no context. */
static int users_device(void) {
    int device = 0;
    ignore(cudaGetDevice(&device));
    return device > 0 || current_context() ? device : -1;
}

static void note_context(void) {
    claimed_context = driver.context_id ? current_context() : NULL;
    if (claimed_context)
        driver.context_id(claimed_context, &claimed_context_id);
}

static BackendStatus check_context(void) {
    unsigned long long id = claimed_context_id;
    CUresult result = claimed_context ? driver.context_id(claimed_context, &id) : CUDA_SUCCESS;
    if (result == CUDA_ERROR_DEINITIALIZED)
        return explain(cudaErrorCudartUnloading);
    if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT ||
        (result == CUDA_SUCCESS && id != claimed_context_id))
        return fail(BACKEND_RESET, "cudaDeviceReset has destroyed all that the GPU held");
    return BACKEND_OK;
}

static size_t find_allocation(const void *pointer, void **start) {
    CUdeviceptr base = 0;
    size_t bytes = 0;
    if (!driver.address_range ||
        driver.address_range(&base, &bytes, (CUdeviceptr)pointer) != CUDA_SUCCESS)
        return 0;
    *start = (void *)base;
    return bytes;
}

static PointerKind pointer_kind(const void *pointer) {
    struct cudaPointerAttributes attributes;
    cudaError_t error = cudaPointerGetAttributes(&attributes, pointer);
    ignore(error);
    if (error != cudaSuccess || attributes.type == cudaMemoryTypeUnregistered)
        return POINTER_PAGEABLE;
    if (attributes.type == cudaMemoryTypeManaged)
        return POINTER_MANAGED;
    return attributes.type == cudaMemoryTypeHost ? POINTER_PINNED : POINTER_DEVICE;
}

static void add_vendor_limits(int device, DeviceLimits *limits) {
    size_t opted_in = (size_t)ASK(MaxSharedMemoryPerBlockOptin);
    limits->shared_per_block = opted_in ? opted_in : limits->static_shared_per_block;
    limits->runs_blocks_together = driver.launch_together && ASK(CooperativeLaunch);
    limits->parameter_bytes =
        CUDART_VERSION >= 12010 && ASK(ComputeCapabilityMajor) >= 7 ? 32764 : 4096;
}

static BackendStatus reserve_shared(const gpupp_kernel *kernel, size_t dynamic_bytes) {
    int bytes = dynamic_bytes < INT_MAX ? (int)dynamic_bytes : INT_MAX;
    gpupp_kernel_origin origin = origin_of(kernel);
    struct cudaFuncAttributes attributes = {0};
    pthread_mutex_lock(&settings_lock);
    BackendStatus status = ON_DEVICE(FROM(origin, FuncGetAttributes)(&attributes, origin.function));
    if (status == BACKEND_OK && attributes.maxDynamicSharedSizeBytes < bytes)
        status = ON_DEVICE(FROM(origin, FuncSetAttribute)(
            origin.function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    pthread_mutex_unlock(&settings_lock);
    return status;
}

static BackendStatus reserve_stack(size_t bytes_per_thread) {
    size_t current = 0;
    pthread_mutex_lock(&settings_lock);
    BackendStatus status = ON_DEVICE(cudaDeviceGetLimit(&current, cudaLimitStackSize));
    if (status == BACKEND_OK && current < bytes_per_thread)
        status = ON_DEVICE(cudaDeviceSetLimit(cudaLimitStackSize, bytes_per_thread));
    pthread_mutex_unlock(&settings_lock);
    return status;
}

/* The driver's own launch skips the runtime's search for the function, a fifteenth of the cost. */
static BackendShortcut *shortcut_to(const gpupp_kernel *kernel) {
    gpupp_kernel_origin origin = origin_of(kernel);
    cudaFunction_t function = NULL;
    if (driver.launch)
        (void)ON_DEVICE(FROM(origin, GetFuncBySymbol)(&function, origin.function));
    return (BackendShortcut *)function;
}

/* The launch has just checked the claim. A thread that is on another device takes the long way. */
static bool launch_by_shortcut(BackendStream *stream, BackendShortcut *shortcut,
                               const LaunchShape *shape, void **arguments) {
    const unsigned *grid = shape->grid, *block = shape->block;
    if (current_context() != claimed_context)
        return false;
    if (shape->runs_together)
        return driver.launch_together((CUfunction)shortcut, grid[0], grid[1], grid[2], block[0],
                                      block[1], block[2], (unsigned)shape->shared_bytes,
                                      (CUstream)stream, arguments) == CUDA_SUCCESS;
    return driver.launch((CUfunction)shortcut, grid[0], grid[1], grid[2], block[0], block[1],
                         block[2], (unsigned)shape->shared_bytes, (CUstream)stream, arguments,
                         NULL) == CUDA_SUCCESS;
}

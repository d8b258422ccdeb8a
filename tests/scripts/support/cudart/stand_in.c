/* CUDA's runtime with two devices, as strict as the real one where gpupp once was not. A kernel
 * runs only when something waits for it. */
#include "stand_in.h"

#include <cuda.h>

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int stand_in_version = CUDART_VERSION, stand_in_kernels_run;
size_t stand_in_local_bytes;
cudaError_t stand_in_fault;

static __thread int current = -1;
static pid_t starter;
static bool has_shut_down;
static int resets[2];

struct CUstream_st {
    int device, resets;
};

static struct Block {
    char *start;
    size_t bytes;
    enum cudaMemoryType type;
} blocks[256];
static int block_count;

static Kernel *queued;
static int *queued_data;

static void shut_down(void) { has_shut_down = true; }

static cudaError_t start(void) {
    if (!starter) {
        starter = getpid();
        atexit(shut_down);
    }
    return has_shut_down         ? cudaErrorCudartUnloading
           : starter != getpid() ? cudaErrorInitializationError
                                 : cudaSuccess;
}

static int device(void) { return current < 0 ? 0 : current; }

static cudaError_t finish(cudaStream_t stream) {
    assert(stream->resets == resets[stream->device] && !has_shut_down);
    Kernel *kernel = __atomic_exchange_n(&queued, NULL, __ATOMIC_ACQ_REL);
    if (kernel) {
        kernel(queued_data);
        stand_in_kernels_run++;
    }
    return stand_in_fault;
}

static const struct Block *block_at(const void *pointer) {
    for (const struct Block *block = blocks; block < blocks + block_count; block++)
        if ((size_t)((const char *)pointer - block->start) < block->bytes)
            return block;
    return NULL;
}

static cudaError_t add_block(void *start, size_t bytes, enum cudaMemoryType type) {
    assert(block_count < 256);
    blocks[block_count++] = (struct Block){start, bytes, type};
    return cudaSuccess;
}

static cudaError_t map(void **start, size_t bytes, enum cudaMemoryType type) {
    *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return add_block(*start, bytes, type);
}

cudaError_t cudaMalloc(void **start, size_t bytes) {
    return map(start, bytes, cudaMemoryTypeDevice);
}
cudaError_t cudaMallocManaged(void **start, size_t bytes, unsigned flags) {
    return map(start, bytes, cudaMemoryTypeManaged);
}
cudaError_t cudaHostAlloc(void **start, size_t bytes, unsigned flags) {
    return map(start, bytes, cudaMemoryTypeHost);
}
cudaError_t cudaHostRegister(void *start, size_t bytes, unsigned flags) {
    return add_block(start, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void *start) {
    assert(block_at(start));
    return cudaSuccess;
}
cudaError_t cudaFreeHost(void *start) { return cudaFree(start); }

cudaError_t cudaDeviceReset(void) {
    resets[device()]++;
    queued = NULL;
    while (block_count > 0) {
        block_count--;
        mprotect(blocks[block_count].start, blocks[block_count].bytes, PROT_NONE);
    }
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
    attributes->type = block_at(pointer) ? block_at(pointer)->type : cudaMemoryTypeUnregistered;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    if (block_at(to) != block_at((char *)to + bytes - 1) ||
        block_at(from) != block_at((const char *)from + bytes - 1))
        return cudaErrorInvalidValue;
    const cudaError_t error = finish(stream);
    memcpy(to, from, bytes);
    return error;
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
    const cudaError_t error = finish(stream);
    memset(to, byte, bytes);
    return error;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
    finish(stream);
    if (stream->device != device())
        return cudaErrorInvalidResourceHandle;
    if (stand_in_local_bytes > 512 << 10)
        return cudaErrorInvalidValue;
    queued = (Kernel *)kernel;
    queued_data = *(int **)arguments[1];
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    *stream = malloc(sizeof **stream);
    **stream = (struct CUstream_st){device(), resets[device()]};
    return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return finish(stream); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return finish(stream); }

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 2;
    return start();
}
cudaError_t cudaSetDevice(int number) {
    current = number;
    return start();
}
cudaError_t cudaGetDevice(int *number) {
    *number = device();
    return start();
}

/* Only the name is where every release has it. */
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int number) {
    memset(properties, 1, sizeof *properties);
    strcpy(properties->name, "stand-in");
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int number) {
    *value = attribute == cudaDevAttrMultiProcessorCount                      ? 132
             : attribute == cudaDevAttrWarpSize                               ? 32
             : attribute == cudaDevAttrPageableMemoryAccessUsesHostPageTables ? 0
                                                                              : 1024;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    *unused = *total = 1 << 30;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    *attributes = (struct cudaFuncAttributes){.maxThreadsPerBlock = 1024,
                                              .localSizeBytes = stand_in_local_bytes};
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *kernel,
                                                          int threads, size_t shared) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    *version = stand_in_version;
    return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

static CUresult current_context(CUcontext *context) {
    *context = current < 0 ? NULL : (CUcontext)&resets[current];
    return CUDA_SUCCESS;
}

static CUresult context_id(CUcontext context, unsigned long long *id) {
    *id = (unsigned long long)*(int *)context;
    return has_shut_down ? CUDA_ERROR_DEINITIALIZED : CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result) {
    *function = strcmp(name, "cuCtxGetCurrent") == 0 ? (void *)current_context
                : strcmp(name, "cuCtxGetId") == 0    ? (void *)context_id
                                                     : NULL;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void) { return cudaSuccess; }
const char *cudaGetErrorString(cudaError_t error) { return "an error"; }
const char *cudaGetErrorName(cudaError_t error) { return "cudaError"; }

/* No scenario needs these. */
cudaError_t cudaStreamDestroy(cudaStream_t stream) { abort(); }
cudaError_t cudaEventCreate(cudaEvent_t *event) { abort(); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { abort(); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { abort(); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { abort(); }
cudaError_t cudaEventElapsedTime(float *time, cudaEvent_t start, cudaEvent_t end) { abort(); }
cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) { abort(); }
cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) { abort(); }
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
    abort();
}
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel) { abort(); }

/* LLVM's offload library opens the GPU so that every wait sleeps, which costs it over 10 us a loop.
 * Loaded before it, this opens the GPU with the driver's usual settings instead. */
#include <dlfcn.h>

__attribute__((constructor)) static void open_context(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    if (!driver)
        return;
    int (*start)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*retain)(void **, int) = (int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain");
    if (start && retain && start(0) == 0)
        retain(&context, 0);
}

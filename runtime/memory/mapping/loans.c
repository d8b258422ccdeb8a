#include "memory/mapping/loans.h"

#include "base/device.h"
#include "base/error.h"
#include "memory/blocks/pool.h"
#include "memory/mapping/launch_state.h"

#include <gpupp.h>

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    void *device;
    size_t bytes;
    unsigned generation;
} Loan;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(Loan) loans;

void *gpupp_pool_take(const char *place, const char *name, size_t bytes) {
    void *device = gpupp_pool_allocate(place, bytes);
    if (!device) {
        gpupp_make_room_beside_launch(place);
        device = gpupp_pool_allocate(place, bytes);
    }
    if (!device)
        gpupp_fail_for_room(place, name, bytes);
    pthread_mutex_lock(&lock);
    LIST_ADD(loans, (Loan){device, bytes, gpupp_device_if_started()->generation});
    pthread_mutex_unlock(&lock);
    return device;
}

static Loan end_loan(void *device) {
    Loan loan = {0};
    pthread_mutex_lock(&lock);
    for (size_t i = loans.count; i-- > 0 && !loan.device;)
        if (loans.items[i].device == device) {
            loan = loans.items[i];
            loans.items[i] = loans.items[--loans.count];
        }
    pthread_mutex_unlock(&lock);
    return loan;
}

void gpupp_pool_give(void *device) { gpupp_pool_keep(device, end_loan(device).bytes); }

void *gpupp_device_alloc(size_t bytes) {
    if (!gpupp_device_start(__func__))
        return malloc(bytes);
    return gpupp_pool_take(__func__, "the allocation", bytes);
}

void gpupp_device_free(void *device) {
    if (!device)
        return;
    Loan loan = end_loan(device);
    const Device *started = gpupp_device_if_started();
    if (loan.device && started && loan.generation != started->generation)
        return; /* a reset has freed it */
    if (loan.device)
        gpupp_pool_release(device, loan.bytes);
    else if (started)
        gpupp_fail(__func__, "%p is not from gpupp_device_alloc, or was freed before", device);
    else
        free(device);
}

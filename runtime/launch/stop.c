#include "launch/stop.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Puts the values in place of the first two "%ld". The text is no format: it holds a file name. */
static void fill_in(const gpupp_stop_report *report, char *message, size_t capacity) {
    const char *rest = report->text;
    size_t used = 0;
    for (int i = 0; i < 2 && strstr(rest, "%ld"); i++) {
        int length = (int)(strstr(rest, "%ld") - rest);
        used += (size_t)snprintf(message + used, capacity - used, "%.*s%ld", length, rest,
                                 report->values[i]);
        rest += length + strlen("%ld");
    }
    snprintf(message + used, capacity - used, "%s", rest);
}

void gpupp_obey_stop(const KernelRun *run, BackendStatus status) {
    gpupp_stop_report report = run->mailbox->replies->report;
    report.text[sizeof report.text - 1] = '\0';
    fflush(stdout); /* as the kernel may have asked */
    if (report.kind == GPUPP_ASSERT_FAILED)
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, report.text);
    if (report.kind == GPUPP_ASSERT_FAILED || report.kind == GPUPP_ABORTED)
        abort();

    /* An atexit function or the error handler may look at the data, or launch again. */
    if (status == BACKEND_OK) {
        gpupp_mailbox_reset(run->mailbox, run->device, run->site->place);
        gpupp_data_kernel_done(run->data);
        gpupp_flush(run->site->place);
    }
    if (report.kind == GPUPP_EXITED)
        exit(report.code);
    char message[MESSAGE_CAPACITY];
    fill_in(&report, message, sizeof message);
    gpupp_fail(NULL, "%s", message);
}

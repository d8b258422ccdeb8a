#include "driver/cc/scratch.h"

#include "base/map.h"
#include "driver/files.h"
#include "driver/process.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *make_scratch(Arena *arena, Diags *diags) {
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "."};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        char *path = parents[i] && *parents[i]
                         ? mkdtemp(arena_printf(arena, "%s/gpupp-XXXXXX", parents[i]))
                         : NULL;
        char *real = path ? realpath(path, NULL) : NULL; /* commands may run in other folders */
        path = real ? arena_strdup(arena, real) : path;
        free(real);
        if (path)
            return path;
    }
    diag_error(diags, NO_PLACE, "cannot make a temporary folder: %s; set TMPDIR", strerror(errno));
    return NULL;
}

/* Each such file is noted as a link, where the other process finds it. */
static const char note_prefix[] = "outside-";

bool remove_with_scratch(Arena *arena, Diags *diags, const char *scratch, const char *path) {
    const char *note = arena_printf(arena, "%s/%s%" PRIx64, scratch, note_prefix,
                                    hash_bytes(0, path, strlen(path)));
    if (symlink(path, note) == 0)
        return true;
    diag_error(diags, NO_PLACE, "cannot write '%s': %s", note, strerror(errno));
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    char outside[PATH_MAX] = "";
    if (kind == FTW_SL && walk->level == 1 && starts_with(path + walk->base, note_prefix) &&
        readlink(path, outside, sizeof outside - 1) > 0)
        unlink(outside);
    remove(path);
    return 0;
}

/* A compiler that was just interrupted may still be adding files. */
static void remove_scratch(const char *path) {
    for (int attempt = 0; attempt < 10 && file_exists(path); attempt++)
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* The child's end, and the interruptions that this process was not told to ignore. */
static sigset_t awaited_signals(void) {
    static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
        struct sigaction action;
        if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, interruptions[i]);
    }
    return signals;
}

/* Passes interruptions on until the child ends, and gives its wait status. */
static int supervise(pid_t child, const sigset_t *signals) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    return status;
}

int run_with_scratch(Arena *arena, Diags *diags, int (*work)(void *context, const char *scratch),
                     void *context) {
    sigset_t signals = awaited_signals();
    sigset_t before;
    sigprocmask(SIG_BLOCK, &signals, &before);
    const char *scratch = make_scratch(arena, diags);
    pid_t child = scratch ? fork_dependant(diags) : -1;
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        setenv("TMPDIR", scratch, 1);
        exit(work(context, scratch));
    }
    int status = child > 0 ? supervise(child, &signals) : W_EXITCODE(EXIT_FAILURE, 0);
    if (scratch)
        remove_scratch(scratch);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

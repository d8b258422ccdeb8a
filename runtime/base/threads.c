#include "base/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TASKS "/proc/self/task"

enum { NAME_BYTES = 16 };

/* Since glibc 2.32. */
extern char __libc_single_threaded __attribute__((weak));

typedef struct {
    size_t all, lasting_helpers;
    bool has_others;
    unsigned generation;
} Census;

/* Kept open, since looking the path up takes ten times as long as the question. */
static int tasks = -1;
static struct stat tasks_identity;

static void open_tasks(void) {
    tasks = open(TASKS, O_PATH | O_CLOEXEC);
    if (tasks >= 0)
        (void)fstat(tasks, &tasks_identity);
}

/* 0 if it is not known. The program may have closed the descriptor, and used its number again. */
static size_t count_threads(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_tasks);
    struct stat now;
    const bool is_open = tasks >= 0 && fstat(tasks, &now) == 0 &&
                         now.st_dev == tasks_identity.st_dev && now.st_ino == tasks_identity.st_ino;
    return (is_open || stat(TASKS, &now) == 0) && now.st_nlink > 2 ? now.st_nlink - 2 : 0;
}

static bool read_name(long task, char name[NAME_BYTES + 1]) {
    char path[64];
    snprintf(path, sizeof path, TASKS "/%ld/comm", task);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, name, NAME_BYTES);
    close(file);
    name[length > 0 ? length - 1 : 0] = '\0';
    return length > 0;
}

/* The caller's name may look like a helper's, and so may the program's, which threads inherit. */
static void take_census(Census *census) {
    char program[NAME_BYTES + 1], name[NAME_BYTES + 1];
    DIR *folder = read_name(getpid(), program) ? opendir(TASKS) : NULL;
    size_t users = 0;
    census->lasting_helpers = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const long task = strtol(entry->d_name, NULL, 10);
        if (task == 0 || !read_name(task, name))
            continue;
        if (strcmp(name, program) != 0 && task != syscall(SYS_gettid) &&
            (strncmp(name, "cuda", strlen("cuda")) == 0 || strcmp(name, COPY_THREAD) == 0))
            census->lasting_helpers++;
        else
            users += strcmp(name, PRINT_THREAD) != 0;
    }
    census->has_others = users != 1;
    if (folder)
        closedir(folder);
}

bool gpupp_has_other_threads(unsigned generation) {
    if (&__libc_single_threaded && __libc_single_threaded)
        return false;
    static _Thread_local Census last;
    const size_t all = count_threads();
    if (all == 0)
        return true;
    const bool is_alone = all == 1 + last.lasting_helpers;
    if (generation == last.generation && (is_alone || (all == last.all && last.has_others)))
        return !is_alone;
    last = (Census){.all = all, .generation = generation};
    take_census(&last);
    return last.has_others;
}

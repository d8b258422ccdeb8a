#include "base/folder.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int enter_folder(const char *folder) {
    const int before = folder ? open(".", O_PATH | O_CLOEXEC) : -1;
    if (before < 0 || chdir(folder) == 0)
        return before;
    close(before);
    return -1;
}

void leave_folder(int before) {
    if (before < 0)
        return;
    if (fchdir(before) != 0) {
        perror("gpupp: error: cannot return to the current folder");
        exit(EXIT_FAILURE);
    }
    close(before);
}

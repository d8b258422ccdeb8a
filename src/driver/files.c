#include "driver/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool read_descriptor(int descriptor, Text *text) {
    for (;;) {
        char buffer[1 << 16];
        ssize_t count = read(descriptor, buffer, sizeof buffer);
        if (count > 0)
            text_append_bytes(text, buffer, (size_t)count);
        else if (count == 0 || errno != EINTR)
            return count == 0;
    }
}

bool read_file(const char *path, Text *text) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_read = read_descriptor(descriptor, text);
    close(descriptor);
    return is_read;
}

bool load_file(Diags *diags, const char *path, Text *text) {
    if (read_file(path, text))
        return true;
    diag_error(diags, NO_PLACE, "cannot read '%s': %s", path, strerror(errno));
    return false;
}

static bool store(const char *path, const char *mode, const NewFile *file) {
    FILE *stream = fopen(path, mode);
    if (!stream)
        return false;
    bool is_whole = fwrite(file->bytes, 1, file->size, stream) == file->size;
    return fclose(stream) == 0 && is_whole;
}

/* Writes the file under a name beside its own, which `draft` gets. A device, a pipe or a link
 * such as /dev/stdout must not be replaced, so it gets no draft. */
static bool write_draft(Arena *arena, const NewFile *file, const char **draft) {
    struct stat status;
    if (lstat(file->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = EISDIR;
        return !S_ISDIR(status.st_mode);
    }
    *draft = arena_printf(arena, "%s.gpupp-%ld-%p", path_folder(arena, file->path), (long)getpid(),
                          (const void *)file);
    return store(*draft, "wbx", file);
}

static const NewFile *first_unwritable(Arena *arena, const NewFileVec *files, const char **drafts) {
    for (size_t i = 0; i < files->count; i++)
        if (!write_draft(arena, &files->items[i], &drafts[i]))
            return &files->items[i];
    for (size_t i = 0; i < files->count; i++) {
        const NewFile *file = &files->items[i];
        if (drafts[i] ? rename(drafts[i], file->path) != 0 : !store(file->path, "wb", file))
            return file;
    }
    return NULL;
}

bool write_files(Arena *arena, Diags *diags, const NewFileVec *files) {
    /* An interruption waits until no draft is left. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    const char **drafts = (const char **)arena_alloc(arena, files->count * sizeof *drafts);
    const NewFile *failed = first_unwritable(arena, files, drafts);
    if (failed) {
        diag_error(diags, NO_PLACE, "cannot write '%s': %s", failed->path, strerror(errno));
        for (size_t i = 0; i < files->count; i++)
            if (drafts[i])
                unlink(drafts[i]);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !failed;
}

bool write_file(Arena *arena, Diags *diags, NewFile file) {
    return write_files(arena, diags, &(NewFileVec){.items = &file, .count = 1});
}

bool make_folder(Arena *arena, Diags *diags, const char *path) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        const char *folder = arena_strndup(arena, path, length);
        if (!file_exists(folder) && mkdir(folder, 0777) != 0 && errno != EEXIST) {
            diag_error(diags, NO_PLACE, "cannot make the folder '%s': %s", folder, strerror(errno));
            return false;
        }
    }
    return true;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool same_file(const char *path, const char *other) {
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *path_folder(Arena *arena, const char *path) {
    return arena_strndup(arena, path, (size_t)(path_name(path) - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_stem(Arena *arena, const char *path) {
    return arena_strndup(arena, path_name(path), (size_t)(path_suffix(path) - path_name(path)));
}

const char *path_suffix(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *path_join(Arena *arena, const char *folder, const char *path) {
    if (!folder || !*folder || *path == '/')
        return path;
    return arena_printf(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", path);
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *find_program(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search_path = getenv("PATH");
    char *rest = arena_strdup(arena, search_path ? search_path : "/usr/bin:/bin");
    while (rest) {
        const char *folder = strsep(&rest, ":");
        const char *path = path_join(arena, *folder ? folder : ".", name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

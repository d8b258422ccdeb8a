#include "driver/process.h"

#include "driver/files.h"
#include "driver/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INHERITED = -1 };

pid_t fork_dependant(Diags *diags) {
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, exit statuses would be lost */
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        diag_error(diags, NO_PLACE, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return child;
}

static bool redirect(int from, int to) { return from == INHERITED || dup2(from, to) == to; }

static void lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur > most) {
        limit.rlim_cur = most;
        setrlimit(resource, &limit);
    }
}

static void apply_limits(const Command *command) {
    if (command->most_output_bytes) {
        lower_limit(RLIMIT_FSIZE, command->most_output_bytes);
        lower_limit(RLIMIT_CORE, 0);
    }
    if (command->most_memory_bytes)
        lower_limit(RLIMIT_DATA, command->most_memory_bytes);
}

static pid_t start(Arena *arena, Diags *diags, const Command *command, int output, int errors) {
    pid_t child = fork_dependant(diags);
    if (child != 0)
        return child;
    StringVec words = command->words;
    VEC_PUSH(arena, words, NULL);
    apply_limits(command);
    int input = command->input ? open(command->input, O_RDONLY | O_CLOEXEC) : INHERITED;
    if ((!command->folder || chdir(command->folder) == 0) && redirect(input, STDIN_FILENO) &&
        redirect(output, STDOUT_FILENO) && redirect(errors, STDERR_FILENO))
        execvp(words.items[0], (char *const *)words.items);
    diag_error(diags, NO_PLACE, "cannot run '%s': %s", words.items[0], strerror(errno));
    _exit(EXIT_FAILURE);
}

static int finish(Diags *diags, const Command *command, pid_t child) {
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return EXIT_FAILURE;
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGPIPE)
        diag_error(diags, NO_PLACE, "'%s' was ended by a signal: %s", command->words.items[0],
                   strsignal(WTERMSIG(status)));
    return EXIT_FAILURE;
}

int run_command(Arena *arena, Diags *diags, const Command *command) {
    return finish(diags, command, start(arena, diags, command, INHERITED, INHERITED));
}

static bool collect(int descriptor, Text *text) {
    if (descriptor < 0)
        return false;
    bool is_read = lseek(descriptor, 0, SEEK_SET) == 0 && read_descriptor(descriptor, text);
    close(descriptor);
    return is_read;
}

int capture_command(Arena *arena, Diags *diags, const Command *command, Text *output,
                    Text *errors) {
    int output_file = memfd_create("output", MFD_CLOEXEC);
    int error_file = memfd_create("errors", MFD_CLOEXEC);
    int status = EXIT_FAILURE;
    if (output_file >= 0 && error_file >= 0)
        status = finish(diags, command, start(arena, diags, command, output_file, error_file));
    bool has_output = collect(output_file, output);
    bool has_errors = collect(error_file, errors);
    if (has_output && has_errors)
        return status;
    diag_error(diags, NO_PLACE, "cannot read the output of '%s': %s", command->words.items[0],
               strerror(errno));
    return EXIT_FAILURE;
}

StringVec ask_program(Arena *arena, const char *const *words) {
    Command command = {0};
    add_word_list(arena, &command.words, words);
    Text answer = text_new(arena), ignored = text_new(arena);
    int status =
        capture_command(arena, diags_new(arena, NULL, false, false), &command, &answer, &ignored);
    return split_words(arena, status == 0 ? text_string(&answer) : "");
}

int run_commands(Arena *arena, Diags *diags, const CommandVec *commands) {
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    size_t at_once = processors > 2 ? (size_t)processors : 2;
    pid_t *children = arena_alloc(arena, commands->count * sizeof *children);
    size_t started = 0;
    int result = 0;
    for (size_t i = 0; i < commands->count; i++) {
        for (; started < commands->count && started < i + at_once; started++)
            children[started] =
                start(arena, diags, &commands->items[started], INHERITED, INHERITED);
        int status = finish(diags, &commands->items[i], children[i]);
        result = result ? result : status;
    }
    return result;
}

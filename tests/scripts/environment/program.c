/* Does what its argument says. runtime_environment.sh finds the loops by the comments on them. */
#include <gpupp.h>

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define N 1000

static int cells[N];

static long step(int on_gpu) {
    long sum = 0;
#pragma gpu_launch(if (on_gpu), reduce(+ : sum)) // step
    for (int i = 0; i < N; i++) {
        cells[i] += i;
        sum += cells[i];
    }
    return sum;
}

static void steps(void) { printf("%ld\n", step(1) + step(1)); }

static void host_only(void) { printf("%ld\n", step(0) + step(0)); }

static void verified(void) {
    static float waves[N];
    float total = 0;
#pragma gpu_data(inout(cells[0 : N]))
    {
        step(1);
        step(1);
#pragma gpu_launch(reduce(+ : total))
        for (int i = 0; i < N; i++) {
            waves[i] = sinf((float)cells[i]);
            total += waves[i];
        }
    }
#pragma gpu_launch // prints
    for (int i = 0; i < N; i++)
        if (i == N - 1)
            printf("%d %.2f\n", cells[i], total);
}

static void dependent(void) {
#pragma gpu_launch(independent) // dependent
    for (int i = 1; i < N; i++)
        cells[i] = cells[i - 1] + 1;
}

static void updated_often(void) {
#pragma gpu_data(inout(cells[0 : N]))
    for (int round = 0; round < 5; round++) {
        step(1);
#pragma gpu_update(host(cells[0 : N])) // update
    }
}

static void in_child(void) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        printf("%ld\n", step(1));
        exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : 99);
}

static void forked(void) {
    step(1);
    in_child();
}

static void forked_in_region(void) {
#pragma gpu_data(inout(cells[0 : N]))
    forked();
}

static void show_cell(void) { printf("cell %d\n", cells[7]); }

static void stops(int by_exit) {
    atexit(show_cell);
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        cells[i] = 42;
        if (i == 7 && by_exit) {
            printf("leaving\n");
            exit(5);
        }
        assert(i != 7 || by_exit); // assert
    }
}

static void exits(void) { stops(1); }

static void asserts(void) { stops(0); }

static void note_error(const char *message, void *label) {
    printf("%s: %s\n", (const char *)label, message);
}

static void handled(void) {
    gpupp_set_error_handler(note_error, "handler");
    steps();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } actions[] = {{"steps", steps},
                   {"host_only", host_only},
                   {"verified", verified},
                   {"dependent", dependent},
                   {"updated_often", updated_often},
                   {"forked", forked},
                   {"forked_in_region", forked_in_region},
                   {"exits", exits},
                   {"asserts", asserts},
                   {"handled", handled}};
    for (size_t i = 0; argc == 2 && i < sizeof actions / sizeof *actions; i++)
        if (strcmp(argv[1], actions[i].name) == 0) {
            actions[i].run();
            return 0;
        }
    return 2;
}

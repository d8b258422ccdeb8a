/* Diffusion on a ring that is split among MPI ranks, each on the GPU of its local rank.
 *
 * gpupp cannot see what MPI touches, so left alone it would bring both arrays back for each
 * exchange. The gpu_data region keeps them on the GPU, and only the edge cells travel. */
#include <mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1000, STEPS = 50 }; /* a rank owns cells 1 to CELLS; 0 and CELLS + 1 are copies */

static void exchange(double *u, int rank, int ranks) {
    int left = (rank + ranks - 1) % ranks;
    int right = (rank + 1) % ranks;
#pragma gpu_update(host(u[1:1], u[CELLS:1]))
    MPI_Sendrecv(&u[1], 1, MPI_DOUBLE, left, 0, &u[CELLS + 1], 1, MPI_DOUBLE, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&u[CELLS], 1, MPI_DOUBLE, right, 1, &u[0], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
#pragma gpu_update(device(u[0:1], u[CELLS + 1:1]))
}

static void diffuse(const double *u, double *next) {
#pragma gpu_launch
    for (int i = 1; i <= CELLS; i++)
        next[i] = 0.25 * u[i - 1] + 0.5 * u[i] + 0.25 * u[i + 1];
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* A wave that fits the ring keeps its shape, and fades by a known factor in each step. */
    const double angle = 2 * acos(-1) * (20 * ranks + 1) / (CELLS * ranks);
    static double u[CELLS + 2];
    static double next[CELLS + 2];
    for (int i = 1; i <= CELLS; i++)
        u[i] = cos(angle * (rank * CELLS + i));

#pragma gpu_data(inout(u), create(next))
    for (int step = 0; step < STEPS; step += 2) {
        exchange(u, rank, ranks);
        diffuse(u, next);
        exchange(next, rank, ranks);
        diffuse(next, u);
    }

    const double fading = pow(0.5 + 0.5 * cos(angle), STEPS);
    int wrong = 0;
    for (int i = 1; i <= CELLS; i++)
        wrong += !(fabs(u[i] - fading * cos(angle * (rank * CELLS + i))) < 1e-9);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("halo: %d of %d cells are right on %d ranks\n", CELLS * ranks - wrong, CELLS * ranks,
               ranks);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

# Needs MPI (libopenmpi-dev on Debian). 'make CC=mpicc' builds the program without gpupp.
export GPUPP_CC = mpicc
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm
MPIRUN = mpirun -n 2

halo: halo.c

run: halo
	$(MPIRUN) ./halo

clean:
	$(RM) halo

.PHONY: run clean

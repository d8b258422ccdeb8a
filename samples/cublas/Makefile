# Needs the CUDA toolkit and a GPU.
CUDA = $(abspath $(dir $(realpath $(shell command -v nvcc)))..)
CC = gpupp-cc
CPPFLAGS = -I$(CUDA)/include
CFLAGS = -O2
LDFLAGS = -L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64
LDLIBS = -lcublas

cublas: cublas.c

run: cublas
	./cublas

clean:
	$(RM) cublas

.PHONY: run clean

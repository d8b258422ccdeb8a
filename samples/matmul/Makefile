# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

matmul: matmul.c

run: matmul
	./matmul

clean:
	$(RM) matmul

.PHONY: run clean

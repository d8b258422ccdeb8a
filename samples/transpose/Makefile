# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

transpose: transpose.c

run: transpose
	./transpose

clean:
	$(RM) transpose

.PHONY: run clean

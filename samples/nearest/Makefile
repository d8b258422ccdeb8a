# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

nearest: nearest.c

run: nearest
	./nearest

clean:
	$(RM) nearest

.PHONY: run clean

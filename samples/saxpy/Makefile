# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

saxpy: saxpy.c

run: saxpy
	./saxpy

clean:
	$(RM) saxpy

.PHONY: run clean

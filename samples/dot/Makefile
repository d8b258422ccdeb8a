# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

dot: dot.c

run: dot
	./dot

clean:
	$(RM) dot

.PHONY: run clean

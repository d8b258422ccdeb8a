# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

histogram: histogram.c

run: histogram
	./histogram

clean:
	$(RM) histogram

.PHONY: run clean

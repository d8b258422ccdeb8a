# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

csr: csr.c

run: csr
	./csr

clean:
	$(RM) csr

.PHONY: run clean

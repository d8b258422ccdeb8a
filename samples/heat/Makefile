# 'make CC=cc' builds the serial program.
CC = gpupp-cc
CFLAGS = -O2
LDLIBS = -lm

heat: heat.c

run: heat
	./heat

clean:
	$(RM) heat

.PHONY: run clean

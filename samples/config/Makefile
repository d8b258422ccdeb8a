# gpupp-cc hands the .cu file to nvcc, or builds it for the emulator.
CC = gpupp-cc
CFLAGS = -O2

config: config.c mirror.cu mirror.h
	$(CC) $(CFLAGS) config.c mirror.cu -o $@

run: config
	./config

clean:
	$(RM) config

.PHONY: run clean

# Keeps a kernel that was edited by hand. The edit is a patch, so the stub stays up to date, and a
# change to the loop stops the build until the patch is made again:
#
#     make plain/smooth.kernels.cu    then edit a copy, and 'diff -u' the two into smooth.patch
CC = gpupp-cc
CFLAGS = -O2

smooth: plain/smooth.host.c tuned.kernels.cu
	$(CC) $(CFLAGS) $^ -o $@

plain/%.host.c plain/%.kernels.cu: %.c
	gpupp --plain -o plain $<

tuned.kernels.cu: plain/smooth.kernels.cu smooth.patch
	patch --fuzz=0 -o $@ $^

run: smooth
	./smooth

clean:
	$(RM) -r smooth plain tuned.kernels.cu

.PHONY: run clean
.DELETE_ON_ERROR:

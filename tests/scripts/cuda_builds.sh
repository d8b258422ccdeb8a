#!/bin/sh
# Generated code compiles with nvcc, and with no GPU the program runs its loops on the host.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
has_cuda || exit 77
export GPUPP_BACKEND=cuda CUDA_VISIBLE_DEVICES=
cp -R "$GPUPP_SOURCE_DIR/samples" .
copy_project

gpupp-cc -g -c scale.c
gpupp-cc main.c scale.o -o program
[ "$(./program 2>notice.log)" = 'sum 1498500' ]
[ "$(wc -l <notice.log)" -eq 1 ]
fails_with 1 '^gpupp: error: ' env GPUPP_OFFLOAD=require ./program
not sh -c 'readelf -d program | grep -Eq "NEEDED.*(cuda|gpupp|stdc)"'

fails_with 1 'not a CUDA target' gpupp-cc --gpu-arch=90 -c scale.c
gpupp-cc --backend=emu -Dscale=other -c scale.c -o emulated.o
fails_with 1 'a program has one back end' env -u GPUPP_BACKEND gpupp-cc main.c scale.o emulated.o

# The steps by hand, as the manual gives them.
export PKG_CONFIG_PATH="$GPUPP_BUILD_DIR/lib/pkgconfig"
gpupp scale.c
# shellcheck disable=SC2046
{
    nvcc $(pkg-config --cflags gpupp) $(pkg-config --variable=nvccflags gpupp) -c scale.kernels.cu
    cc $(pkg-config --cflags gpupp) main.c scale.host.c scale.kernels.o \
        $(pkg-config --libs gpupp) -o by-hand
}
[ "$(./by-hand)" = 'sum 1498500' ]

# A real target, so that ptxas sees the code too.
for sample in heat matmul csr histogram nearest config; do
    make -C samples/$sample CC='gpupp-cc --gpu-arch=sm_90'
done
if [ -f "$(dirname "$(realpath "$(command -v nvcc)")")/../include/cublas_v2.h" ]; then
    make -C samples/cublas
fi

fails_with 1 'linked with -static cannot load' gpupp-cc -static main.c scale.o
readelf -S -W scale.o | grep -q 'init_array\.00151'
for name in beside_cuda libm_corners many_lines wrapping complex_limited large_arrays; do
    source=$GPUPP_SOURCE_DIR/tests/programs/platform/$name.c
    # shellcheck disable=SC2046
    gpupp-cc $(sed -n 's|^// flags:||p' "$source") -c "$source"
done

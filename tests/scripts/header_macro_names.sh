#!/bin/sh
# A program may use any name that is a macro in the headers of a generated file.
set -eu
echo '#include <gpupp/kernel.cuh>' >empty.cu
c++ -x c++ -std=c++17 -I "$GPUPP_SOURCE_DIR/include" -dM -E empty.cu >macros
backends=emu
if command -v nvcc >/dev/null; then
    nvcc -std=c++17 -I "$GPUPP_SOURCE_DIR/include" -Xcompiler -dM -E empty.cu >>macros
    backends="$backends cuda"
fi
awk '$1 == "#define" { sub(/\(.*/, "", $2); print $2 }' macros |
    grep -v -E '^(_|GPUPP_|gpupp_|unix$|linux$|NULL$)' | sort -u >names
test "$(wc -l <names)" -gt 300

{
    sed 's/.*/enum { & = 1 };/' names
    echo 'void count(int *total) {'
    echo '#pragma gpu_launch'
    echo '    for (int i = 0; i < 4; i++) {'
    sed 's/.*/        total[i] += &;/' names
    echo '    }'
    echo '}'
} >names.c
for backend in $backends; do
    gpupp --backend="$backend" names.c
    if [ "$backend" = cuda ]; then compiler=nvcc; else compiler='c++ -x c++'; fi
    $compiler -std=c++17 -I "$GPUPP_SOURCE_DIR/include" -c names.kernels.cu
done

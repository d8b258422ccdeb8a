#!/bin/sh
# Hand-written CUDA runs on the emulator, with both kinds of fiber. The sanitizers accept it when it
# is right and name the line when it is not, though the emulator itself is built without them.
set -eux
root=$GPUPP_SOURCE_DIR
source=$root/tests/backends/hand_written.cu

emulator() {
    cc -O1 -D_GNU_SOURCE -I"$root/runtime" -I"$root/include" "$@" "$root"/runtime/backend/emu/*.c
}

program() {
    c++ -std=c++17 -g -Wall -Wextra -Werror -I"$root/include/gpupp/emu" -x c++ "$source" -x none \
        "$@" -pthread -o program
}

reports_line_of() {
    if ./program "$1" 2>report; then return 1; fi
    grep -m1 '#0 ' report | grep "hand_written.cu:$(grep -n "// $1\$" "$source" | cut -d: -f1)"
}

emulator -r -o portable.o -DGPUPP_EMU_PORTABLE_FIBERS
program portable.o
./program
./program no-upload 2>&1 | grep 'wrong sum'

emulator -r -o emulator.o
program emulator.o -fsanitize=address,undefined -fno-sanitize-recover=all
ASAN_OPTIONS=detect_stack_use_after_return=1 ./program
reports_line_of overrun
reports_line_of host-read

program emulator.o -fsanitize=thread
# Older releases of ThreadSanitizer cannot cope with the address randomisation of newer kernels.
if setarch -R true; then setarch -R ./program; else ./program; fi

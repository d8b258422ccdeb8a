#!/bin/sh
# The emulator calls glibc, so the formulas that real devices use are checked here.
set -eu
c++ -std=c++17 -ffp-contract=off -I "$GPUPP_SOURCE_DIR/include" \
    "$GPUPP_SOURCE_DIR/tests/library/device_math.cpp" -o device_math
./device_math

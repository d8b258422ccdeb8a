#!/bin/sh
# A short run of the generator. tests/random/compare.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/compare.py" --seed 1 --loops 10 --scenarios 5
python3 "$GPUPP_SOURCE_DIR/tests/random/compare.py" --seed 3 --loops 8 --scenarios 4 \
    --flags=-O2 --no-sanitizers

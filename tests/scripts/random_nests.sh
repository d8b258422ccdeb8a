#!/bin/sh
# A short run of the generator. tests/random/nests.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/nests.py" --seed 1 --loops 6 --sanitize
python3 "$GPUPP_SOURCE_DIR/tests/random/nests.py" --seed 2 --loops 5 --flags=-O2

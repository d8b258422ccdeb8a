#!/bin/sh
# A short run of the generator. tests/random/nests.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/nests.py" --seed 1 --nests 10 --sanitize
python3 "$GPUPP_SOURCE_DIR/tests/random/nests.py" --seed 2 --nests 8 --flags=-O2

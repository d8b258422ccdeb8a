#!/bin/sh
# A short run of the generator. tests/random/dependent.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/dependent.py" --seed 1
python3 "$GPUPP_SOURCE_DIR/tests/random/dependent.py" --seed 3 --loops 24 --sanitize

#!/bin/sh
# A short run of the generator. tests/random/idioms.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/idioms.py" --seed 1 --loops 18
python3 "$GPUPP_SOURCE_DIR/tests/random/idioms.py" --seed 2 --loops 8 --sanitize

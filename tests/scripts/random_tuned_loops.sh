#!/bin/sh
# A short run of the generator. tests/random/tuned_loops.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/tuned_loops.py" --seed 3 --loops 5

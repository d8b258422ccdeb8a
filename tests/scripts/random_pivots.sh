#!/bin/sh
# A short run of the generator. tests/random/pivots.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/pivots.py" --seed 1 --sanitize

#!/bin/sh
# A short run of the generator. tests/random/contractions.py --help says how to make a long one.
set -eu
python3 "$GPUPP_SOURCE_DIR/tests/random/contractions.py" --seed 11 --loops 5 --sanitize

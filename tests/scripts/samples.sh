#!/bin/sh
# Every sample that needs nothing more builds with its Makefile, launches, and checks itself.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cp -R "$GPUPP_SOURCE_DIR/samples" .
rm -r samples/cublas samples/halo

for makefile in samples/*/Makefile; do
    GPUPP_OFFLOAD=require GPUPP_TRACE=1 make -C "${makefile%/*}" run 2>trace.log ||
        { tail -n 30 trace.log && false; }
    grep -q '^gpupp: launch ' trace.log
    # heat and nearest launch many times, on data that must stay.
    [ "$(grep -Ec '^gpupp: (up|down)load' trace.log)" -lt 10 ]
done

#!/bin/sh
# One program under each of the runtime's variables, and in each way that a launch can end.
set -eu
cp "$GPUPP_SOURCE_DIR/tests/scripts/environment/program.c" .
gpupp-cc -O1 program.c -o program -lm
cc -w -I"$GPUPP_SOURCE_DIR/include" program.c -o serial -lm

fail() {
    echo "$context: $1"
    cat out err
    exit 1
}

# run STATUS ACTION [NAME=VALUE...]
run() {
    expected=$1 action=$2
    shift 2
    context="$action with $*"
    status=0
    env "$@" ./program "$action" >out 2>err || status=$?
    [ "$status" = "$expected" ] || fail "status $status"
}

is_serial() { ./serial "$action" | cmp -s - out || fail "the serial program prints something else"; }
says() { [ "$(grep -c -E -- "$1" err)" = "${2:-1}" ] || fail "not ${2:-1} lines with /$1/"; }
prints() { grep -q -E -- "$1" out || fail "no /$1/ in the output"; }
place() { echo "program.c:$(grep -n "// $1\$" program.c | cut -d: -f1)"; }

run 0 steps GPUPP_TRACE=1 GPUPP_BLOCK_SIZE=50 GPUPP_ITERS_PER_THREAD=2
is_serial
says "^gpupp: launch $(place step) iterations=1000 grid=10,1,1 block=50,1,1 shared=0$" 2

run 0 steps GPUPP_OFFLOAD=off GPUPP_TRACE=1
is_serial
says . 0
run 0 steps GPUPP_EMU_DEVICES=0
is_serial
says "no usable GPU"
run 1 steps GPUPP_EMU_DEVICES=0 GPUPP_OFFLOAD=require
says "^gpupp: error: $(place step): GPUPP_OFFLOAD=require, but there is no usable GPU"
run 0 host_only GPUPP_EMU_DEVICES=0 GPUPP_OFFLOAD=require
is_serial
says . 0

run 1 steps GPUPP_EMU_DEVICES=2 GPUPP_DEVICE=2
says "GPUPP_DEVICE=2 names no GPU; there are 2, so use 0 to 1"
for setting in GPUPP_OFFLOAD=yes GPUPP_DEVICE=-1 GPUPP_TRACE=on GPUPP_PROFILE=2 GPUPP_VERIFY=x \
    GPUPP_RESIDENT=no GPUPP_BLOCK_SIZE=0 GPUPP_ITERS_PER_THREAD=4x GPUPP_STACK_SIZE=1G \
    GPUPP_BLOCK_SIZE=99999999999999999999; do
    run 1 host_only "$setting"
    says "^gpupp: error: $setting is not understood; use "
done

run 0 verified GPUPP_VERIFY=1
is_serial
says "skips the loop at $(place prints), since it prints"
says .
run 1 dependent GPUPP_VERIFY=1
says "^gpupp: error: $(place dependent): GPUPP_VERIFY: cells\[[0-9]+\] is .* on the GPU but "

run 0 updated_often GPUPP_PROFILE=1
says "^  $(place step) +5 +0 +[0-9.]+ +0 +0 "
says "^  $(place update) +0 +0 +0.000 +0 +20000 "
says "^gpupp: advice: $(place update): 'cells' was copied 5 times"

run 0 forked
is_serial
says "forked after the GPU had started"
run 1 forked GPUPP_OFFLOAD=require
run 1 forked_in_region
says "^gpupp: error: .*forked while data was listed"

run 5 exits
[ "$(cat out)" = "$(printf 'leaving\ncell 42')" ] || fail "the output or the data is lost"
run 134 asserts
says "^program: $(place assert): stops: Assertion .i != 7 \|\| by_exit' failed.$"

run 1 steps GPUPP_EMU_FAIL_KERNEL=2
says "^gpupp: error: $(place step): this loop faulted on the GPU"
run 1 handled GPUPP_EMU_FAIL_LAUNCH=1
prints "^handler: $(place step): cannot run the kernel: "
says . 0

# A file with the serial header must not pass for one that talks to the runtime.
printf '#include <gpupp.h>\n__attribute__((constructor)) static void f(void) { gpupp_wait(); }\n' >plain.c
cc -I"$GPUPP_SOURCE_DIR/include" -c plain.c
gpupp-cc program.c plain.o -o program -lm
run 1 steps
says "plain.c was compiled with the serial <gpupp.h>"

#!/bin/sh
# gpupp's options and exit statuses.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project

for program in gpupp gpupp-cc; do
    $program --help >help
    head -n 1 help | grep -q "^Example: $program "
    [ "$(wc -l <help)" -le 24 ]
    not grep -q '.\{81\}' help
    $program --version | grep -q "^$program [0-9]"
    fails_with 2 'no input file' $program
    fails_with 2 'cuda, emu, hip or sycl' $program --backend=metal scale.c
    fails_with 2 'GPUPP_BACKEND=metal' env GPUPP_BACKEND=metal $program scale.c
    fails_with 2 "'-o' needs a value" $program scale.c -o
    fails_with 1 'GPUPP_CC' env GPUPP_CC=no-such-cc $program scale.c
    echo @loop >loop
    fails_with 2 'names itself' $program @loop
done

fails_with 2 "unknown option '--chek'" gpupp --chek scale.c
fails_with 2 'option of gpupp-cc' gpupp -c scale.c
fails_with 2 'not named like a C file' gpupp scale.h
fails_with 1 "cannot read 'absent.c'" gpupp absent.c
fails_with 1 "cannot read 'absent.c'" gpupp --with absent.c scale.c
mkdir folder.c other
fails_with 1 'not an ordinary file' gpupp folder.c
fails_with 1 'GPUPP_CLANG_RESOURCE_DIR' env GPUPP_CLANG_RESOURCE_DIR="$PWD" gpupp scale.c
cp scale.c scale.h other
fails_with 2 'would both give' gpupp scale.c other/scale.c
fails_with 1 'cannot be built with -fpack-struct' gpupp -fpack-struct scale.c
echo '#include "/dev/zero"' >endless.c
fails_with 1 'larger than the limit' gpupp endless.c
not test -e scale.host.c

gpupp --check -O2 -g -Wall -std=c99 -fpack-struct -fno-pack-struct scale.c other/scale.c
not test -e scale.host.c
gpupp --check --report scale.c | grep -q values

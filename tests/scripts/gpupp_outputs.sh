#!/bin/sh
# What gpupp writes, and when it writes nothing.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project

gpupp scale.c main.c
gpupp -o new/folder scale.c
cmp scale.host.c new/folder/scale.host.c
cmp scale.kernels.cu new/folder/scale.kernels.cu
gpupp-cc scale.host.c scale.kernels.cu main.host.c main.kernels.cu -o program
check_program ./program

# An error in any input leaves every output as it was.
sed 's/gpu_launch/gpu_lanch/' scale.c >faulty.c
fails_with 1 '^faulty.c:4:[0-9]+: error: ' gpupp -DFACTOR=5 -MD scale.c faulty.c
cmp scale.kernels.cu new/folder/scale.kernels.cu
not test -e faulty.host.c -o -e scale.d

# So does an output that cannot be written.
mkdir -p blocked/scale.kernels.cu
fails_with 1 "cannot write 'blocked/scale.kernels.cu'" gpupp -o blocked scale.c
[ "$(ls -A blocked)" = scale.kernels.cu ]

cp main.c victim.c
fails_with 1 'would replace an input' gpupp -MD -MF victim.c victim.c
cmp main.c victim.c

gpupp -MMD -MP -o out scale.c --with main.c
grep -q '^out/scale.host.c out/scale.kernels.cu: scale.c scale.h' out/scale.d
grep -q ': main.c' out/scale.d
grep -qx 'scale.h:' out/scale.d
not grep -q stdio.h out/scale.d
gpupp -MD -MF rules -MT goal main.c
grep -q '^goal: main.c' rules
grep -q stdio.h rules

# The database's relative paths start from the entry's own folder.
mkdir -p project/src project/include project/build
cp scale.c project/src
cp scale.h project/include
cat >project/build/compile_commands.json <<JSON
[{"directory": "$PWD/project/build", "file": "../src/scale.c",
  "command": "cc -I ../include -DFACTOR=12345 -MD -MF x.d -o scale.o -c ../src/scale.c"}]
JSON
fails_with 1 'scale.h' gpupp --check project/src/scale.c
gpupp -p project/build -MMD -o from-database project/src/scale.c
grep -qF "$PWD/project/build/../include/scale.h" from-database/scale.d
grep -q 12345 from-database/scale.kernels.cu
fails_with 1 'compile_commands.json' gpupp -p project --check project/src/scale.c

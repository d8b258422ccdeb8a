#!/bin/sh
# The default targets: every GPU of the toolkit, and finished code for this machine's own.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project
mkdir tools
PATH=$PWD/tools:$PATH

# tool NAME COMMANDS
tool() {
    printf '#!/bin/sh\n%s\n' "$2" >"tools/$1"
    chmod +x "tools/$1"
}

# Stands in for a device compiler, and notes its targets.
compiler() {
    tool "$1" "[ \"\$1\" = --list-gpu-arch ] && exec echo $2
        printf '%s\n' \"\$@\" | sed -n 's/^-.*arch=//p' | xargs >$PWD/targets; exit 1"
}

targets_are() {
    wanted=$1
    shift
    not gpupp-cc "$@" -c scale.c
    [ "$(cat targets)" = "$wanted" ]
}

export GPUPP_BACKEND=cuda
compiler nvcc 'compute_75 compute_90 compute_100'
tool nvidia-smi 'echo NVIDIA-SMI has failed; exit 9'
targets_are compute_75,code=compute_75
tool nvidia-smi 'printf "9.0\n9.0\n10.0\n12.0\n"'
targets_are 'compute_75,code=compute_75 compute_75,code=sm_90 compute_75,code=sm_100'
targets_are compute_90,code=compute_90 --gpu-arch=compute_90

compiler nvcc 'compute_50 compute_60 compute_70 compute_90'
tool nvidia-smi 'printf "6.0\n9.0\n"'
targets_are 'compute_50,code=compute_50 compute_70,code=compute_70 compute_60,code=sm_60 compute_70,code=sm_90'

export GPUPP_BACKEND=hip
compiler hipcc ''
tool rocm_agent_enumerator 'echo gfx000'
targets_are gfx90a
tool rocm_agent_enumerator 'printf "gfx000\ngfx942\ngfx942\ngfx1100\n"'
targets_are 'gfx942 gfx1100'

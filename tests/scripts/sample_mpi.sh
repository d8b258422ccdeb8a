#!/bin/sh
# Two MPI ranks exchange halos, each on an emulated GPU, through shared memory alone.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
skip_without mpicc mpirun
mpirun --version | grep -q 'Open MPI' || exit 77

cp -R "$GPUPP_SOURCE_DIR/samples/halo/." .
make
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_plm=isolated
GPUPP_OFFLOAD=require GPUPP_TRACE=1 GPUPP_EMU_DEVICES=2 \
    make run MPIRUN='mpirun --oversubscribe -n 2' >output.log 2>trace.log
grep -q '2000 of 2000 cells are right on 2 ranks' output.log

# Each rank copies its whole array up once and down once; all else is single cells.
[ "$(grep -Ec 'load .* bytes=[0-9]{3}' trace.log)" -eq 4 ]

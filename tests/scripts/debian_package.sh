#!/bin/sh
# CPack makes a .deb whose contents work.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
skip_without cpack dpkg-deb

cpack --config "$GPUPP_BUILD_DIR/CPackConfig.cmake" -B "$PWD/packages"
dpkg-deb --field packages/gpupp_*.deb Depends | grep -q libclang1-
dpkg-deb --extract packages/gpupp_*.deb root
copy_project
root/usr/bin/gpupp-cc main.c scale.c -o program
check_program ./program

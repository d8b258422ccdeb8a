// All that a generated FILE.kernels.cu needs.
#pragma once

#include "device/atomic.cuh"
#include "device/block.cuh"
#include "device/bounds.cuh"
#include "device/library.cuh"
#include "device/print.cuh"
#include "device/probe.cuh"
#include "device/reduce.cuh"
#include "device/scan.cuh"
#include "device/section.cuh"
#include "device/shared_loop.cuh"
#include "device/space.cuh"
#include "device/stop.cuh"
#include "device/storage.cuh"
#include "device/tiles.cuh"
#include "device/watch.cuh"
#include "device/wavefront.cuh"
#include "stub/patterns.cuh"
#include "stub/ranges.cuh"
#include "stub/stub.cuh"

// Last, so that it does not cover gpupp's own headers.
#include "device/quiet.cuh"

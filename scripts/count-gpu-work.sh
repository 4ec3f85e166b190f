#!/bin/sh
# Prints the GPU's global-memory bytes, atomics, launches, allocations and copies for fixed training and search
# workloads, counted on the emulated GPU. Needs GCC. Compare only figures from the same compiler version.
# Usage: count-gpu-work.sh [STEP_SIZE [DIM [NEG [SUBWORDS]]]], by default 32768 100 50 1
set -eu
cd "$(dirname "$0")/.."
cmake -B build-counters -DISOGLOSS_TESTS=ON -DISOGLOSS_CUDA=OFF >/dev/null
cmake --build build-counters --target count_gpu_work >/dev/null
build-counters/checks/count_gpu_work "$@"

#!/bin/sh
# Cross-builds the native checks with the release compiler, and runs them under qemu. Needs `npm run prebuilds` first.
set -eu
cd "$(dirname "$0")/.."
compiler=${ISOGLOSS_TOOLCHAINS:-$PWD/build-toolchains}/arm64/bin/aarch64-conda-linux-gnu-g++
cmake -B build-arm64 -DISOGLOSS_TESTS=ON -DISOGLOSS_CUDA=OFF -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_EXE_LINKER_FLAGS='-static-libstdc++ -static-libgcc' >/dev/null
cmake --build build-arm64 --parallel "$(nproc)" --target check_gpu >/dev/null
qemu-aarch64 -L "$("$compiler" -print-sysroot)" build-arm64/checks/check_gpu neon

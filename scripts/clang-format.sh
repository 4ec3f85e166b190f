#!/bin/sh
# Runs clang-format, with the given options, on all C++ and CUDA sources.
cd "$(dirname "$0")/.." || exit 1
find native test/native \( -name '*.h' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh' \) -exec clang-format "$@" {} +

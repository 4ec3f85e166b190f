cmake_minimum_required(VERSION 3.18)
# The minimum of Node 26. The default would be the version of the build machine.
set(CMAKE_OSX_DEPLOYMENT_TARGET 13.5 CACHE STRING "Minimum macOS version")
project(isogloss CXX)

option(ISOGLOSS_CUDA "Build the CUDA back end if a CUDA compiler is found" ON)
option(ISOGLOSS_TESTS "Build the native tests" OFF)
option(ISOGLOSS_STRICT "Treat warnings as errors" OFF)
set(ISOGLOSS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# CUDA must be enabled before any target exists.
if(ISOGLOSS_CUDA AND NOT APPLE)
  include(native/cuda/toolkit.cmake)
endif()
if(ISOGLOSS_CUDA AND CMAKE_CUDA_COMPILER)
  set(gpu_sources native/cuda/cuda_search.cu native/cuda/cuda_training.cu native/cuda/device_query.cu)
else()
  set(gpu_sources native/cuda/without_cuda.cpp)
endif()

find_package(Threads REQUIRED)
include_directories(native)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-psabi;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all;-Xcompiler=-Wall,-Wextra>")
if(ISOGLOSS_STRICT)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(ISOGLOSS_SANITIZE)
  add_compile_options(-g1 -fsanitize=${ISOGLOSS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ISOGLOSS_SANITIZE})
endif()

add_library(engine STATIC
  native/common/thread_pool.cpp
  native/corpus/corpus.cpp
  native/corpus/corpus_queries.cpp
  native/corpus/phrases.cpp
  native/corpus/repeats.cpp
  native/corpus/string_table.cpp
  native/corpus/subwords.cpp
  native/corpus/tokenizer.cpp
  native/corpus/vocabulary.cpp
  native/training/batch_sampler.cpp
  native/training/epoch.cpp
  native/training/input_row_map.cpp
  native/training/subcorpus.cpp
  native/training/trainer.cpp
  native/training/training_setup.cpp
  native/search/neighbors.cpp
  native/analysis/occurrences.cpp
  native/analysis/usage.cpp
  native/cpu/cpu_search.cpp
  native/cpu/cpu_training.cpp
  native/cpu/instruction_sets.cpp)
target_link_libraries(engine PUBLIC Threads::Threads)

# Compiles the CPU kernels into `target` as the table `name`, with the remaining arguments as flags.
function(add_kernels target name lanes)
  add_library(${name} OBJECT ${PROJECT_SOURCE_DIR}/native/cpu/kernels.cpp)
  target_compile_definitions(${name} PRIVATE ISOGLOSS_KERNELS=${name} ISOGLOSS_LANES=${lanes})
  target_compile_options(${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

add_kernels(engine baselineKernels 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(engine avx2Kernels 8 -DISOGLOSS_BYTE_PRODUCTS -mavx2 -mfma -mprfchw -mtune=haswell)
  add_kernels(engine avx512Kernels 16 -DISOGLOSS_BYTE_PRODUCTS -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mprfchw -mtune=skylake-avx512
              -mprefer-vector-width=512)
endif()

add_library(gpu STATIC ${gpu_sources})
target_link_libraries(gpu PUBLIC engine)

function(add_addon name gpu_library)
  add_library(${name} MODULE)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
  target_link_libraries(${name} PRIVATE binding ${gpu_library})
  if(APPLE)
    target_link_options(${name} PRIVATE -undefined dynamic_lookup)
  else()
    # Never unloaded: a worker thread's exit would otherwise take the CUDA runtime away under its own threads.
    target_link_options(${name} PRIVATE -Wl,-z,nodelete
                        -Wl,--version-script=${PROJECT_SOURCE_DIR}/native/addon/exports.map)
  endif()
endfunction()

# cmake-js defines CMAKE_JS_INC. Without it, only the native tests can be built.
if(CMAKE_JS_INC)
  add_library(binding OBJECT
    native/addon/addon.cpp
    native/addon/convert.cpp
    native/addon/corpus_object.cpp
    native/addon/job.cpp
    native/addon/subcorpus_object.cpp
    native/addon/training_object.cpp
    native/addon/usage_binding.cpp)
  target_include_directories(binding SYSTEM PRIVATE ${CMAKE_JS_INC})
  target_compile_definitions(binding PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS
                             NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  add_addon(isogloss gpu)
endif()

if(ISOGLOSS_TESTS)
  add_subdirectory(test/native)
endif()

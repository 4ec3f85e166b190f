# Compiles the CUDA sources of `target` as C++, against a model of the GPU.
function(use_emulation target)
  target_include_directories(${target} BEFORE PRIVATE emulation)
  # Fortified longjmp refuses to change stacks. Kernels reinterpret memory as CUDA allows and C++ does not.
  target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE -fno-strict-aliasing -Wno-unknown-pragmas)
endfunction()

add_library(emulated_runtime STATIC
  emulation/counters.cpp emulation/device_memory.cpp emulation/fibers.cpp emulation/streams.cpp)
use_emulation(emulated_runtime)

add_library(emulated_gpu STATIC emulation/gpu_sources.cpp)
use_emulation(emulated_gpu)
target_link_libraries(emulated_gpu PUBLIC emulated_runtime engine)

add_library(checks STATIC main.cpp reference.cpp batch_source_test.cpp corpus_test.cpp quantization_test.cpp search_test.cpp training_test.cpp)
target_link_libraries(checks PUBLIC engine)
# AVX-512's vector width on any CPU, so that its code is checked on machines without it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(wide_flags -DISOGLOSS_BYTE_PRODUCTS -mssse3 -include ${CMAKE_CURRENT_SOURCE_DIR}/wide_intrinsics.h)
endif()
add_kernels(checks wideKernels 16 ${wide_flags})

foreach(gpu_library gpu emulated_gpu)
  add_executable(check_${gpu_library} device_under_test.cpp)
  target_link_libraries(check_${gpu_library} PRIVATE checks ${gpu_library})
  set_target_properties(check_${gpu_library} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/checks)
endforeach()
target_sources(check_gpu PRIVATE without_emulation.cpp)
target_sources(check_emulated_gpu PRIVATE gpu_engine_test.cpp gpu_memory_test.cpp schedule_test.cpp)
use_emulation(check_emulated_gpu)

# The callbacks implement GCC's instrumentation, and would conflict with a sanitizer's runtime.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT ISOGLOSS_SANITIZE)
  add_library(access_callbacks STATIC emulation/access_callbacks.cpp)
  target_link_libraries(access_callbacks PUBLIC emulated_runtime)

  # Counts the loads and stores of the kernels in `target`.
  function(instrument_accesses target)
    use_emulation(${target})
    target_compile_options(${target} PRIVATE -fsanitize=thread --param=tsan-instrument-func-entry-exit=0)
    target_link_libraries(${target} PRIVATE access_callbacks engine)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/checks)
  endfunction()

  add_executable(check_counters counters_test.cpp)
  instrument_accesses(check_counters)

  add_executable(count_gpu_work EXCLUDE_FROM_ALL count_gpu_work.cpp emulation/gpu_sources.cpp)
  target_link_libraries(count_gpu_work PRIVATE checks ${CMAKE_DL_LIBS})
  instrument_accesses(count_gpu_work)
  # The report reads the names of kernels from the dynamic symbol table.
  set_target_properties(count_gpu_work PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
endif()

# Laid out as a package, so that ISOGLOSS_PREBUILD=build/emulated loads it.
if(CMAKE_JS_INC)
  add_addon(emulated_addon emulated_gpu)
  set_target_properties(emulated_addon PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/emulated/build/Release)
endif()

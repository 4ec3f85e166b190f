// The functions that GCC's -fsanitize=thread calls before each memory access, linked in place of its runtime.
// AddressSanitizer's callbacks would undercount: it omits the check of an address that it has just checked.
#include "counters.h"

#define DEFINE_ACCESS_CALLBACKS(bytes)                                             \
  void __tsan_read##bytes(void* address) { emulation::countLoad(address, bytes); } \
  void __tsan_write##bytes(void* address) { emulation::countStore(address, bytes); }

// Host code only: std::atomic, reference counts and static initialization guards.
#define DEFINE_ATOMIC_CALLBACKS(bits)                                                                       \
  uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t* address, int) {                                 \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                         \
  int __tsan_atomic##bits##_compare_exchange_weak(uint##bits##_t* address, uint##bits##_t* expected,        \
                                                  uint##bits##_t value, int, int) {                         \
    return __atomic_compare_exchange_n(address, expected, value, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  }                                                                                                         \
  uint##bits##_t __tsan_atomic##bits##_fetch_add(uint##bits##_t* address, uint##bits##_t value, int) {      \
    return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);                                            \
  }

extern "C" {

DEFINE_ACCESS_CALLBACKS(1)
DEFINE_ACCESS_CALLBACKS(2)
DEFINE_ACCESS_CALLBACKS(4)
DEFINE_ACCESS_CALLBACKS(8)
DEFINE_ACCESS_CALLBACKS(16)
DEFINE_ATOMIC_CALLBACKS(8)
DEFINE_ATOMIC_CALLBACKS(32)
DEFINE_ATOMIC_CALLBACKS(64)

void __tsan_read_range(void* address, size_t bytes) { emulation::countLoad(address, bytes); }
void __tsan_write_range(void* address, size_t bytes) { emulation::countStore(address, bytes); }
void __tsan_init() {}
void __tsan_vptr_update(void*, void*) {}
}

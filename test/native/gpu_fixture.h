// Helpers for tests on the emulated GPU.
#pragma once

#include "cuda/runtime.cuh"
#include "training_fixture.h"

namespace isogloss {

template <class Run>
std::string captureErrorCode(Run run) {
  try {
    run();
  } catch (const Error& error) {
    return error.code;
  }
  return "";
}

inline Weights finishTraining(Trainer& trainer, ThreadPool& pool) {
  require(trainer.run(INFINITY, pool), "training ends");
  return trainer.takeWeights(pool);
}

// Leaves no GPU memory for the text.
inline Weights trainWithHostSampling(const DeviceUnderTest& device, const Fixture& fixture) {
  ThreadPool pool(1, neverCancelled);
  const auto trainer = fixture.createTrainer(device, pool);
  const emulation::ScopedEnvNumber capacity("EMULATED_FREE_BYTES", 0);
  const auto pooledMemory = Stream().allocate<char>(size_t(DeviceContext::getCurrent().getFreeBytes()));
  return finishTraining(*trainer, pool);
}

}  // namespace isogloss

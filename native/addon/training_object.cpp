#include "addon/training_object.h"

#include <optional>

#include "addon/convert.h"
#include "addon/job.h"
#include "addon/subcorpus_object.h"
#include "common/error.h"
#include "training/trainer.h"

namespace isogloss {
namespace {

TrainingOptions toTrainingOptions(const Napi::Value& options) {
  TrainingOptions result{};
  result.shape.dim = getNumberProperty<int>(options, "dim");
  result.shape.window = getNumberProperty<int>(options, "ws");
  result.shape.neg = getNumberProperty<int>(options, "neg");
  result.shape.negativeGroups = getNumberProperty<int>(options, "negativeGroups");
  result.subwords = toSubwordOptions(options);
  result.epochs = getNumberProperty<int>(options, "epoch");
  result.learningRate = getNumberProperty<float>(options, "lr");
  result.minCount = getNumberProperty<uint64_t>(options, "minCount");
  result.subsampling = getNumberProperty<double>(options, "t");
  result.seed = getNumberProperty<uint64_t>(options, "seed");
  result.shuffle = getNumberProperty<uint64_t>(options, "shuffle");
  result.stepSize = getNumberProperty<int>(options, "stepSize");
  return result;
}

}  // namespace

struct TrainingObject::State {
  std::shared_ptr<Subcorpus> subcorpus;
  std::optional<TrainingSetup> setup;
  std::optional<Trainer> trainer;
  Weights weights;
};

Napi::Function TrainingObject::defineClass(Napi::Env env) {
  return DefineClass(
      env, "Training",
      {InstanceMethod<&TrainingObject::prepare>("prepare"), InstanceMethod<&TrainingObject::run>("run"),
       InstanceMethod<&TrainingObject::getProgress>("progress"),
       InstanceMethod<&TrainingObject::transferState>("transferState"),
       InstanceMethod<&TrainingObject::finish>("finish"),
       InstanceMethod<&TrainingObject::readInputRows>("inputRows"),
       InstanceMethod<&TrainingObject::readOutputRows>("outputRows"),
       InstanceMethod<&TrainingObject::dispose>("dispose")});
}

TrainingObject::TrainingObject(const Napi::CallbackInfo& call)
    : ObjectWrap(call), state_(std::make_shared<State>()) {}

std::shared_ptr<TrainingObject::State> TrainingObject::getState() const {
  if (!state_)
    throw toError(Env(), std::make_exception_ptr(Error("DISPOSED", "The model has been disposed of.")));
  return state_;
}

Napi::Value TrainingObject::prepare(const Napi::CallbackInfo& call) {
  return startJob(call, [state = getState(), subcorpus = SubcorpusObject::unwrap(call[1]),
                         options = toTrainingOptions(call[2]), device = createDevice<TrainingDevice>(call[3]),
                         hostBytes = toDouble(call[4])](ThreadPool& pool) {
    state->subcorpus = subcorpus;
    const TrainingSetup& setup = state->setup.emplace(*subcorpus, options, pool);
    state->trainer.emplace(subcorpus->text, setup, device->startTraining(setup, hostBytes, pool));
    return [state](Napi::Env env) {
      const Vocabulary& vocabulary = state->setup->vocabulary;
      auto result = Napi::Object::New(env);
      result["lines"] = toBuffer(env, vocabulary.encodedWords);
      result["counts"] = toArray<double>(env, vocabulary.counts);
      result["tokens"] = double(vocabulary.tokenCount);
      result["stepSize"] = state->setup->stepSize;
      result["stateBytes"] = double(state->trainer->getStateBytes());
      return result;
    };
  });
}

Napi::Value TrainingObject::run(const Napi::CallbackInfo& call) {
  return startJob(call, [state = getState(), seconds = toDouble(call[1])](ThreadPool& pool) {
    return [isFinished = state->trainer.value().run(seconds, pool)](Napi::Env env) {
      return Napi::Boolean::New(env, isFinished);
    };
  });
}

Napi::Value TrainingObject::getProgress(const Napi::CallbackInfo&) {
  return translateExceptions(Env(), [&] {
    const Trainer& trainer = getState()->trainer.value();
    auto result = Napi::Object::New(Env());
    result["fraction"] = trainer.fractionDone.load();
    result["loss"] = trainer.recentLoss.load();
    return result;
  });
}

Napi::Value TrainingObject::transferState(const Napi::CallbackInfo& call) {
  const bool isRead = call[1].As<Napi::String>().Utf8Value() == "read";
  return startJob(call, [state = getState(), isRead, offset = size_t(toDouble(call[2])),
                         chunk = toSpan<uint8_t>(call[3])](ThreadPool&) {
    Trainer& trainer = state->trainer.value();
    char* bytes = reinterpret_cast<char*>(chunk.data);
    if (isRead) {
      trainer.readState(offset, bytes, chunk.size);
    } else {
      trainer.writeState(offset, bytes, chunk.size);
    }
    return returnUndefined;
  });
}

Napi::Value TrainingObject::finish(const Napi::CallbackInfo& call) {
  return startJob(call, [state = getState(), vectors = toSpan<float>(call[1])](ThreadPool& pool) {
    state->weights = state->trainer.value().takeWeights(pool);
    state->trainer.reset();
    state->subcorpus.reset();
    state->setup->normalizeBias(state->weights, pool);
    state->setup->writeWordVectors(state->weights, vectors.data, pool);
    return returnUndefined;
  });
}

void TrainingObject::readInputRows(const Napi::CallbackInfo& call) {
  const auto& [subcorpus, setup, trainer, weights] = *getState();
  const size_t first = size_t(toDouble(call[0])), dim = setup->options.shape.dim;
  const Span<float> out = toSpan<float>(call[1]);
  setup->inputRowMap.writeFastTextRows(first, out.size / dim, weights.input.data(), weights.stride,
                                       setup->finalBias, out.data);
}

void TrainingObject::readOutputRows(const Napi::CallbackInfo& call) {
  const auto& [subcorpus, setup, trainer, weights] = *getState();
  const size_t first = size_t(toDouble(call[0])), dim = setup->options.shape.dim;
  const Span<float> out = toSpan<float>(call[1]);
  for (size_t i = 0; i < out.size / dim; i++)
    std::copy_n(&weights.output[(first + i) * weights.stride], dim, out.data + i * dim);
}

void TrainingObject::dispose(const Napi::CallbackInfo&) { state_.reset(); }

}  // namespace isogloss

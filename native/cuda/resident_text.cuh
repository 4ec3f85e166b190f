// A text's tokens in GPU memory, shared by the models that train on it at the same time.
#pragma once

#include <map>
#include <mutex>

#include "corpus/corpus.h"
#include "cuda/staged_copier.cuh"

namespace isogloss {

// Thread-safe. An owner must complete its reads before it releases the object.
class ResidentText {
 public:
  // `text` must outlive the result, because its address identifies it.
  static std::shared_ptr<ResidentText> getShared(int device, const CorpusView& text) {
    static std::mutex mutex;
    static auto& registry = *new std::map<std::pair<int, const CorpusView*>, std::weak_ptr<ResidentText>>;
    const std::lock_guard lock(mutex);
    for (auto entry = registry.begin(); entry != registry.end();)
      entry = entry->second.expired() ? registry.erase(entry) : std::next(entry);
    std::weak_ptr<ResidentText>& entry = registry[{device, &text}];
    std::shared_ptr<ResidentText> shared = entry.lock();
    if (!shared) entry = shared = std::make_shared<ResidentText>(text);
    return shared;
  }

  explicit ResidentText(const CorpusView& text) : text_(text) {}

  // The bytes that load() would allocate.
  size_t getMissingBytes() {
    const std::lock_guard lock(mutex_);
    return tokens_ ? 0 : text_.size() * sizeof(TypeId);
  }

  // Uploads the tokens unless another owner has. Any stream may read the result.
  const TypeId* load(ThreadPool& pool) {
    const std::lock_guard lock(mutex_);
    if (!tokens_) tokens_ = uploadTokens(pool);
    return tokens_.get();
  }

 private:
  DeviceArray<TypeId> uploadTokens(ThreadPool& pool) const {
    // Each scan starts with a search for its range, so tokens are gathered in blocks.
    constexpr int blockSize = 1024;
    const size_t blockCount = ceilDiv(text_.size(), blockSize);
    const Stream stream;
    DeviceArray<TypeId> tokens = stream.allocate<TypeId>(blockCount * blockSize);
    StagedCopier copier(stream, pool, blockSize * sizeof(TypeId));
    copier.waitForKernelStream();
    copier.upload(tokens.get(), blockCount, blockSize, [&](size_t block, TypeId* next) {
      text_.scan(block * blockSize, minValue<uint64_t>(text_.size(), (block + 1) * blockSize),
                 [&](TypeId token, uint64_t) {
                   *next++ = token;
                   return true;
                 });
    });
    return tokens;
  }

  const CorpusView& text_;
  std::mutex mutex_;
  DeviceArray<TypeId> tokens_;
};

}  // namespace isogloss

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/mapped_array.h"
#include "corpus/vocabulary.h"
#include "training/input_row_map.h"
#include "training/step.h"
#include "training/subcorpus.h"

namespace isogloss {

struct TrainingOptions {
  Shape shape;
  SubwordOptions subwords;
  int epochs;
  float learningRate;
  uint64_t minCount;
  double subsampling;
  uint64_t seed, shuffle;
  int stepSize;  // in centers; 0 selects chooseStepSize()
};

// The largest step size that leaves enough steps in the run to match fastText's quality.
int chooseStepSize(double expectedTrainingTokens);

// `input` is [inputRowMap.size(), stride] and `output` is [wordCount, stride]. Columns from dim on are zero.
struct Weights {
  int stride = 0;
  MappedArray<float> input, output;
};

// The data that is constant while a model trains. It may outlive the subcorpus and the corpus.
struct TrainingSetup {
  TrainingSetup(Subcorpus& subcorpus, const TrainingOptions& options, const ThreadPool& pool);

  NegativeSampler getNegativeSampler() const {
    return {negativeCdf.data(), negativeGuideTable.data(), guideShift};
  }
  int getMaxTileCount() const { return stepSize / tileCenters; }
  size_t getWeightCount(int stride) const { return (inputRowMap.size() + vocabulary.size()) * stride; }

  // Starts at the optimum of a unigram model, which avoids the large gradients of early skip-gram training.
  Weights initializeWeights(int stride, ThreadPool& pool) const;

  // Scaling coordinate 0 by c in the input rows and by 1 / c in the output rows changes no score, so training
  // leaves c to drift with the step size. Cosines do depend on c. This sets it so that the root mean square
  // of the word vectors' coordinate 0, over the kept tokens, is finalBias.
  void normalizeBias(Weights& weights, ThreadPool& pool) const;

  // Writes the mean of each word's input rows to `out`, [wordCount, dim].
  void writeWordVectors(const Weights& weights, float* out, ThreadPool& pool) const;

  const TrainingOptions options;
  const std::shared_ptr<const Vocabulary> sharedVocabulary;
  const Vocabulary& vocabulary = *sharedVocabulary;
  const std::vector<double> keepProbability;               // [wordCount]
  const std::vector<SamplingProbabilities> probabilities;  // [wordCount]
  const float initialBias, finalBias;
  const std::shared_ptr<const InputRowMap> sharedInputRowMap;
  const InputRowMap& inputRowMap = *sharedInputRowMap;
  const int stepSize;  // centers per step
  // See NegativeSampler.
  std::vector<uint32_t> negativeCdf;
  std::vector<int32_t> negativeGuideTable;
  int guideShift = 31;
};

}  // namespace isogloss

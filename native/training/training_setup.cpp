#include "training/training_setup.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/error.h"

namespace isogloss {
namespace {

std::shared_ptr<const Vocabulary> getTrainableVocabulary(const Subcorpus& subcorpus, uint64_t minCount) {
  if (subcorpus.isStale()) throw Error("INTERNAL", "The corpus changed after the subcorpus was created.");
  if (subcorpus.minCount != minCount) {
    throw Error("INTERNAL", "Expected the subcorpus's minCount " + std::to_string(subcorpus.minCount) +
                                ", received " + std::to_string(minCount) + ".");
  }
  const Vocabulary& vocabulary = *subcorpus.vocabulary;
  const auto wordCount =
      vocabulary.size() - std::count(vocabulary.types.begin(), vocabulary.types.end(), endOfLine);
  if (wordCount >= 2) return subcorpus.vocabulary;
  throw Error("CORPUS_TOO_SMALL", "Too little text to train on: of " + std::to_string(vocabulary.tokenCount) +
                                      " tokens, " + std::to_string(wordCount) +
                                      " distinct word(s) reach minCount " + std::to_string(minCount) +
                                      ", and at least 2 are needed.");
}

std::vector<SamplingProbabilities> computeSamplingProbabilities(const Vocabulary& vocabulary,
                                                                const std::vector<double>& keepProbability) {
  const double keptCount = computeExpectedKeptCount(vocabulary, keepProbability);
  double rootSum = 0;
  for (const uint64_t count : vocabulary.counts) rootSum += std::sqrt(double(count));
  std::vector<SamplingProbabilities> probabilities;
  for (int word = 0; word < vocabulary.size(); word++) {
    const double count = double(vocabulary.counts[word]);
    probabilities.push_back(
        {float(keepProbability[word] * count / keptCount), float(std::sqrt(count) / rootSum)});
  }
  return probabilities;
}

// The score of a word in a model of word frequencies alone.
double computeUnigramScore(const TrainingOptions& options, SamplingProbabilities word) {
  return std::log(double(word.kept) / (options.shape.neg * double(word.negative)));
}

// The size to which the noise of fastText's pairwise updates would move coordinate 0 in this run. Its inverse
// fourth power approaches a limit exponentially; docs/training.md has the derivation.
float predictFinalBias(const TrainingOptions& options,
                       const std::vector<SamplingProbabilities>& probabilities, double keptCount,
                       double initialBias) {
  constexpr double limit = 1.1, rate = 0.25;
  double squaredScoreSum = 0;
  for (const SamplingProbabilities word : probabilities)
    squaredScoreSum += std::pow(computeUnigramScore(options, word), 2);
  const double pairCount = keptCount * options.epochs * options.shape.meanContexts();
  const double remaining = std::exp(-rate * std::pow(options.learningRate, 2) * pairCount / squaredScoreSum);
  return float(
      std::pow(remaining * std::pow(initialBias, -4) + (1 - remaining) * std::pow(limit, -4), -0.25));
}

std::shared_ptr<const InputRowMap> getInputRowMap(Subcorpus& subcorpus, const TrainingOptions& options,
                                                  const std::vector<SamplingProbabilities>& probabilities,
                                                  float initialBias, const ThreadPool& pool) {
  const Shape& shape = options.shape;
  const SubwordOptions& subwords = options.subwords;
  // `neg` determines initialBias, and `subsampling` determines the probabilities.
  const Subcorpus::CacheKey key{options.seed,  shape.dim,       shape.neg,          subwords.minn,
                                subwords.maxn, subwords.bucket, options.subsampling};
  const auto build = [&] {
    return InputRowMap(*subcorpus.vocabulary, probabilities, subwords, options.seed, shape.dim, initialBias,
                       pool);
  };
  return subcorpus.getInputRowMap(key, build, pool);
}

}  // namespace

int chooseStepSize(double expectedTrainingTokens) {
  // Above maxStepSize, models deviate from fastText's regardless of the step count.
  constexpr int maxStepSize = 65536, minStepCount = 1300;
  int size = tileCenters;
  while (size < maxStepSize && expectedTrainingTokens / (2 * size) >= minStepCount) size *= 2;
  return size;
}

TrainingSetup::TrainingSetup(Subcorpus& subcorpus, const TrainingOptions& trainingOptions,
                             const ThreadPool& pool)
    : options(trainingOptions),
      sharedVocabulary(getTrainableVocabulary(subcorpus, options.minCount)),
      keepProbability(computeKeepProbabilities(vocabulary, options.subsampling)),
      probabilities(computeSamplingProbabilities(vocabulary, keepProbability)),
      initialBias(float(std::sqrt(std::log1p(options.shape.neg)))),
      finalBias(predictFinalBias(options, probabilities,
                                 computeExpectedKeptCount(vocabulary, keepProbability), initialBias)),
      sharedInputRowMap(getInputRowMap(subcorpus, options, probabilities, initialBias, pool)),
      stepSize(options.stepSize
                   ? options.stepSize
                   : chooseStepSize(computeExpectedKeptCount(vocabulary, keepProbability) * options.epochs)) {
  double cumulativeProbability = 0;
  for (const SamplingProbabilities& word : probabilities) {
    cumulativeProbability += word.negative;
    negativeCdf.push_back(uint32_t(minValue(cumulativeProbability, 1.0) * UINT32_MAX));
  }
  negativeCdf.back() = UINT32_MAX;
  while ((uint64_t(1) << (32 - guideShift)) < 2 * probabilities.size()) guideShift--;
  int32_t word = 0;
  for (uint64_t point = 0; point <= UINT32_MAX; point += uint64_t(1) << guideShift) {
    while (negativeCdf[word] < point) word++;
    negativeGuideTable.push_back(word);
  }
}

Weights TrainingSetup::initializeWeights(int stride, ThreadPool& pool) const {
  Weights weights{stride, MappedArray<float>(inputRowMap.size() * stride),
                  MappedArray<float>(probabilities.size() * stride)};
  pool.parallelForChunked(inputRowMap.size(), 4096, [&](size_t row) {
    inputRowMap.writeInitialRow(row, &weights.input[row * stride]);
  });
  pool.parallelForChunked(probabilities.size(), 4096, [&](size_t word) {
    weights.output[word * stride] = float(computeUnigramScore(options, probabilities[word]) / initialBias);
  });
  return weights;
}

void TrainingSetup::normalizeBias(Weights& weights, ThreadPool& pool) const {
  std::vector<double> terms(probabilities.size());
  pool.parallelForChunked(terms.size(), 4096, [&](size_t word) {
    double bias = 0;
    for (uint32_t i = inputRowMap.rowOffsets[word]; i < inputRowMap.rowOffsets[word + 1]; i++) {
      const RowEntry entry = inputRowMap.entries[i];
      bias += entry.weight * weights.input[size_t(entry.row) * weights.stride];
    }
    terms[word] = probabilities[word].kept * bias * bias;
  });
  const float scale = float(finalBias / std::sqrt(std::accumulate(terms.begin(), terms.end(), 0.0)));
  pool.parallelForChunked(inputRowMap.size(), 1 << 16,
                          [&](size_t row) { weights.input[row * weights.stride] *= scale; });
  pool.parallelForChunked(terms.size(), 1 << 16,
                          [&](size_t word) { weights.output[word * weights.stride] /= scale; });
}

void TrainingSetup::writeWordVectors(const Weights& weights, float* out, ThreadPool& pool) const {
  const int dim = options.shape.dim;
  pool.parallelForChunked(probabilities.size(), 1024, [&](size_t word) {
    float* vector = out + word * dim;
    std::fill_n(vector, dim, 0.f);
    for (uint32_t i = inputRowMap.rowOffsets[word]; i < inputRowMap.rowOffsets[word + 1]; i++) {
      const RowEntry entry = inputRowMap.entries[i];
      const float* row = &weights.input[size_t(entry.row) * weights.stride];
      for (int d = 0; d < dim; d++) vector[d] += entry.weight * row[d];
    }
    const float* output = &weights.output[word * weights.stride];
    float sum = 0;
    for (int d = 0; d < dim; d++) sum += vector[d] + output[d];
    if (!std::isfinite(sum)) throw makeDivergenceError();
  });
}

}  // namespace isogloss

#include "reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "emulation/cuda_fp16.h"

namespace isogloss {
namespace {

using Row = Reference::Row;

double computeDot(const Row& a, const Row& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void addScaled(Row& sum, double scale, const Row& row) {
  sum.resize(row.size());
  for (size_t d = 0; d < row.size(); d++) sum[d] += scale * row[d];
}

struct StatsRowAccessor {
  const Shape& shape;
  const Batch& batch;
  const std::vector<Row>&centers, &outputs;

  const Row* getCenter(int index) const { return &centers[*batch.getCenter(shape, index)]; }
  const Row* getOutput(int32_t word) const { return &outputs[word]; }
  float dot(const Row* a, const Row* b) const { return float(computeDot(*a, *b)); }
  float getBias(const Row* row) const { return float(row->front()); }
};

}  // namespace

Reference::Reference(const TrainingSetup& setup, const Weights& initialWeights, bool usesFp16)
    : setup_(setup), usesFp16_(usesFp16) {
  const int dim = setup.options.shape.dim;
  forEachTerminated(setup.vocabulary.encodedWords, '\n', [&](std::string_view text) {
    const size_t word = rowsByWord_.size();
    std::vector<uint64_t> rows{word};
    forEachBucket(text, setup.options.subwords,
                  [&](uint32_t bucket) { rows.push_back(setup.vocabulary.size() + bucket); });
    for (const uint64_t row : rows) {
      std::vector<float> values(dim);
      setup.inputRowMap.writeFastTextRows(row, 1, initialWeights.input.data(), initialWeights.stride, 0,
                                          values.data());
      input[row] = Row(values.begin(), values.end());
      useFractions_[row] += setup.probabilities[word].kept;
    }
    rowsByWord_.push_back(rows);
    output.emplace_back(&initialWeights.output[word * initialWeights.stride],
                        &initialWeights.output[word * initialWeights.stride] + dim);
  });
}

double Reference::roundOperand(double value) const {
  return usesFp16_ ? __half2float(__float2half_rn(float(value))) : value;
}

void Reference::applyUpdate(Row& row, const Sum& sum, double learningRate, Curvature other,
                            double biasCurvatureWeight, double nonBiasCurvatureWeight) const {
  const auto phi = [](double x) { return 1 / std::sqrt(1 + x + x * x); };
  const Row& g = sum.gradient;
  const double biasScale =
      learningRate *
      phi(learningRate * (biasCurvatureWeight * (other.bias + other.nonBias) + 20 * other.bias));
  const double nonBiasNorm = std::sqrt(std::inner_product(g.begin() + 1, g.end(), g.begin() + 1, 0.0));
  const double nonBiasScale =
      std::min(learningRate * phi(learningRate * nonBiasCurvatureWeight * other.nonBias), 0.5 / nonBiasNorm);
  row[0] += std::clamp(biasScale * g[0], -0.5, 0.5);
  for (size_t d = 1; d < row.size(); d++) row[d] += nonBiasScale * g[d];
}

void Reference::train(const Step& step, const Batch& batch) {
  const Shape shape = setup_.options.shape;
  std::vector<Row> h(output.size()), o = output;
  for (size_t word = 0; word < h.size(); word++) {
    for (const uint64_t row : rowsByWord_[word])
      addScaled(h[word], 1.0 / rowsByWord_[word].size(), input[row]);
    for (double& value : h[word]) value = roundOperand(value);
    for (double& value : o[word]) value = roundOperand(value);
  }
  if (step.samplesStats) {
    StatsAccumulator sums{};
    for (int i = 0; i < statsSampleCount; i++) {
      sums.add(sampleStats(shape, step, batch, setup_.getNegativeSampler(),
                           StatsRowAccessor{shape, batch, h, o}, i));
    }
    stats.update(sums);
  }

  std::map<int32_t, Sum> centerSums, outputSums;
  const auto accumulatePair = [&](int32_t center, int32_t other, double weight, double label) {
    const double error = weight * (label - 1 / (1 + std::exp(-computeDot(h[center], o[other]))));
    addScaled(centerSums[center].gradient, roundOperand(error), o[other]);
    addScaled(outputSums[other].gradient, roundOperand(error), h[center]);
    centerSums[center].absErrorSum += std::fabs(error);
    outputSums[other].absErrorSum += std::fabs(error);
  };
  const int negatives = shape.tileNegatives(), groupNegativeCount = negatives / shape.negativeGroups;
  for (int center = 0; center < step.tileCount * tileCenters; center++) {
    const int32_t* word = batch.getCenter(shape, center);
    double contexts = 0;
    for (int offset = -batch.contextBounds[center].before; offset <= batch.contextBounds[center].after;
         offset++) {
      if (offset == 0) continue;
      const double weight = double(shape.window + 1 - std::abs(offset)) / shape.window;
      accumulatePair(*word, word[offset], weight, 1);
      contexts += weight;
    }
    const int firstNegative =
        center / tileCenters * negatives + center % shape.negativeGroups * groupNegativeCount;
    for (int i = 0; i < groupNegativeCount && contexts > 0; i++) {
      accumulatePair(*word, setup_.getNegativeSampler()(step, firstNegative + i),
                     contexts * shape.neg / groupNegativeCount, 0);
    }
  }

  const double m = shape.window + 1, expected = 1.67 * m * step.tokenCount;
  for (const auto& [word, sum] : outputSums) {
    const SamplingProbabilities probabilities = setup_.probabilities[word];
    const double curvatureWeight =
        std::max(sum.absErrorSum / 4,
                 probabilities.kept * (expected + 2 * m * 128 / negatives / probabilities.negative));
    applyUpdate(output[word], sum, step.learningRate, stats.centers, curvatureWeight, curvatureWeight);
  }
  for (const auto& [word, sum] : centerSums) {
    for (const uint64_t row : rowsByWord_[word]) {
      const double otherAbsErrorSum = expected * (useFractions_[row] - setup_.probabilities[word].kept);
      applyUpdate(input[row], sum, step.learningRate, stats.outputs, sum.absErrorSum + otherAbsErrorSum,
                  sum.absErrorSum + 0.1 * otherAbsErrorSum);
    }
  }
}

}  // namespace isogloss

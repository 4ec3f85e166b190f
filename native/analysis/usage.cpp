#include "analysis/usage.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include "analysis/collocates.h"
#include "analysis/occurrences.h"
#include "common/random.h"

namespace isogloss {
namespace {

// A context vector has three parts of `dim` values: the window's weighted sum, which reflects topic, and the
// vectors of the left and the right neighbor, which reflect grammar. The last two have this share of its
// squared norm.
constexpr float adjacentFraction = 0.2f;
constexpr int partCount = 3;

void addScaled(float* __restrict sum, const float* __restrict values, float scale, size_t size) {
  for (size_t i = 0; i < size; i++) sum[i] += scale * values[i];
}

using FloatVector = float __attribute__((vector_size(16)));

// Writes the weighted sum of `vectors` [count] over `vectorCount` SIMD vectors from `offset`. The sums stay
// in registers.
template <int vectorCount>
void sumColumns(const float* const* vectors, const float* weights, int count, size_t offset, float* sum) {
  FloatVector sums[vectorCount] = {};
  for (int i = 0; i < count; i++) {
    for (int v = 0; v < vectorCount; v++) {
      FloatVector values;
      memcpy(&values, vectors[i] + offset + 4 * v, sizeof values);
      sums[v] += weights[i] * values;
    }
  }
  for (int v = 0; v < vectorCount; v++) memcpy(sum + offset + 4 * v, &sums[v], sizeof sums[v]);
}

// Independent partial sums let the compiler vectorize without reordering additions.
float computeDot(const float* a, const float* b, size_t size) {
  constexpr size_t laneCount = 16;
  float lanes[laneCount] = {}, sum = 0;
  size_t i = 0;
  for (; i + laneCount <= size; i += laneCount) {
    for (size_t lane = 0; lane < laneCount; lane++) lanes[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < size; i++) sum += a[i] * b[i];
  for (const float lane : lanes) sum += lane;
  return sum;
}

// One thread's scratch memory, reused for each target.
class TargetProcessor {
 public:
  TargetProcessor(const Corpus& corpus, const UsageRequest& request, const OccurrenceIndex& index,
                  const UsageSums& sums)
      : corpus_(corpus),
        request_(request),
        index_(index),
        sums_(sums),
        dim_(request.dim),
        groupCount_(request.groups.size()),
        groupsPerVariety_(groupCount_ / request.varietyCount),
        collocates_(request) {}

  void processTarget(size_t target) {
    groupSums_.assign(groupCount_ * partCount * dim_, 0);
    varietySums_.assign(request_.varietyCount * partCount * dim_, 0);
    samples_.clear();
    for (int variety = 0; variety < request_.varietyCount; variety++) sumVariety(target, variety);
    writeProducts(target);
    writeExamples(target);
    const size_t firstCollocate = target * request_.varietyCount * collocatesPerWord;
    collocates_.writeCollocates(sums_.collocates + firstCollocate, sums_.collocateRates + 2 * firstCollocate);
  }

 private:
  struct Sample {
    uint64_t position, formulaHash;
    int group;
    float coverage;
  };

  // Equal for occurrences with the same two words on each side.
  static uint64_t hashFormula(const ContextWindow& window) {
    uint64_t hash = 0;
    for (int side = 0; side < 2; side++) {
      for (int i = 0; i < 2; i++)
        hash = splitMix64(hash ^ uint64_t(i < window.lengths[side] ? window.rows[side][i] : -1));
    }
    return hash;
  }

  const float* getVector(int32_t row) const { return request_.vectors + row * dim_; }

  void sumWindow(const ContextWindow& window, float* vector) const {
    const float* vectors[2 * ContextWindow::maxLength];
    float weights[2 * ContextWindow::maxLength];
    int count = 0;
    for (int side = 0; side < 2; side++) {
      for (int i = 0; i < window.lengths[side]; i++, count++) {
        vectors[count] = getVector(window.rows[side][i]);
        weights[count] = window.weights[side][i];
      }
    }
    size_t offset = 0;
    for (; offset + 48 <= dim_; offset += 48) sumColumns<12>(vectors, weights, count, offset, vector);
    for (; offset + 16 <= dim_; offset += 16) sumColumns<4>(vectors, weights, count, offset, vector);
    for (; offset + 4 <= dim_; offset += 4) sumColumns<1>(vectors, weights, count, offset, vector);
    std::fill(vector + offset, vector + dim_, 0.f);
    for (int i = 0; i < count && offset < dim_; i++)
      addScaled(vector + offset, vectors[i] + offset, weights[i], dim_ - offset);
    const float scale = 1 / maxValue(1e-9f, std::sqrt(computeDot(vector, vector, dim_)));
    for (size_t d = 0; d < dim_; d++) vector[d] *= scale;
  }

  void readVariety(size_t target, int variety) {
    windows_.clear();
    formulaHashes_.clear();
    for (size_t group = variety * groupsPerVariety_; group < (variety + 1) * groupsPerVariety_; group++) {
      const uint64_t* end = index_.end(target, group);
      for (const uint64_t* position = index_.begin(target, group); position < end; position++) {
        if (position + 2 < end) prefetch(corpus_.getAddress(position[2]));
        const ContextWindow& window = windows_.emplace_back(index_.readWindow(group, *position));
        samples_.push_back({*position, hashFormula(window), int(group), window.coverage});
        formulaHashes_.push_back(samples_.back().formulaHash);
      }
    }
    std::sort(formulaHashes_.begin(), formulaHashes_.end());
  }

  void sumVariety(size_t target, int variety) {
    const size_t firstSample = samples_.size(), width = partCount * dim_;
    readVariety(target, variety);
    if (windowSums_.size() < samples_.size() * dim_) windowSums_.resize(samples_.size() * dim_);
    float* weights = sums_.weights + target * groupCount_;
    const float windowScale = std::sqrt(1 - adjacentFraction),
                adjacentScale = std::sqrt(adjacentFraction / 2);
    for (size_t i = firstSample; i < samples_.size(); i++) {
      const Sample& sample = samples_[i];
      const ContextWindow& window = windows_[i - firstSample];
      // A formula counts once, however often it occurs.
      const auto [first, last] =
          std::equal_range(formulaHashes_.begin(), formulaHashes_.end(), sample.formulaHash);
      const float formulaWeight = 1 / float(last - first), weight = sample.coverage * formulaWeight;
      float *windowSum = &windowSums_[i * dim_], *groupSum = &groupSums_[sample.group * width];
      sumWindow(window, windowSum);
      addScaled(groupSum, windowSum, weight * windowScale, dim_);
      for (int side = 0; side < 2; side++) {
        if (window.lengths[side] == 0) continue;
        addScaled(groupSum + (side + 1) * dim_, getVector(window.rows[side][0]), weight * adjacentScale,
                  dim_);
      }
      weights[sample.group] += weight;
      collocates_.addWindow(variety, sample.group, window, formulaWeight);
    }
    collocates_.endVariety(variety);

    float totalWeight = 0;
    for (size_t group = variety * groupsPerVariety_; group < (variety + 1) * groupsPerVariety_; group++) {
      // The square root limits the influence of one source that uses the word in a burst.
      const float scale = 1 / std::sqrt(maxValue(weights[group], 1.f));
      for (size_t d = 0; d < width; d++) groupSums_[group * width + d] *= scale;
      weights[group] *= scale;
      totalWeight += weights[group];
      addScaled(&varietySums_[variety * width], &groupSums_[group * width], 1, width);
    }
    if (totalWeight > 0)
      addScaled(getMean(target, variety), &varietySums_[variety * width], 1 / (totalWeight * windowScale),
                dim_);
  }

  float* getMean(size_t target, int variety) const {
    return sums_.means + (target * request_.varietyCount + variety) * dim_;
  }

  void writeProducts(size_t target) const {
    const size_t width = partCount * dim_;
    for (size_t group = 0; group < groupCount_; group++) {
      const size_t cell = target * groupCount_ + group;
      if (sums_.weights[cell] == 0) continue;
      const float* sum = &groupSums_[group * width];
      sums_.squaredNorms[cell] = computeDot(sum, sum, width);
      for (int variety = 0; variety < request_.varietyCount; variety++)
        sums_.products[cell * request_.varietyCount + variety] =
            computeDot(sum, &varietySums_[variety * width], width);
    }
  }

  // The occurrences that lie furthest along the difference between their variety's mean and that of the
  // others.
  void writeExamples(size_t target) const {
    const int varietyCount = request_.varietyCount;
    std::vector<float> total(dim_), direction(dim_);
    for (int variety = 0; variety < varietyCount; variety++)
      addScaled(total.data(), getMean(target, variety), 1, dim_);
    size_t sample = 0;
    for (int variety = 0; variety < varietyCount; variety++) {
      for (size_t d = 0; d < dim_; d++)
        direction[d] = float(varietyCount) * getMean(target, variety)[d] - total[d];
      std::vector<std::pair<float, double>> bestOfGroup(maxValue<size_t>(groupsPerVariety_, examplesPerWord),
                                                        {-INFINITY, -1});
      for (; sample < samples_.size() && samples_[sample].group / groupsPerVariety_ == size_t(variety);
           sample++) {
        const float score =
            samples_[sample].coverage * computeDot(&windowSums_[sample * dim_], direction.data(), dim_);
        auto& best = bestOfGroup[samples_[sample].group % groupsPerVariety_];
        if (score > best.first) best = {score, double(samples_[sample].position)};
      }
      std::sort(bestOfGroup.rbegin(), bestOfGroup.rend());
      double* examples = sums_.examples + (target * varietyCount + variety) * examplesPerWord;
      for (int i = 0; i < examplesPerWord; i++) examples[i] = bestOfGroup[i].second;
    }
  }

  const Corpus& corpus_;
  const UsageRequest& request_;
  const OccurrenceIndex& index_;
  const UsageSums& sums_;
  const size_t dim_, groupCount_, groupsPerVariety_;
  CollocateCounter collocates_;
  std::vector<Sample> samples_;
  std::vector<float> windowSums_;        // [sampleCount, dim], unit vectors
  std::vector<ContextWindow> windows_;   // of the current variety
  std::vector<uint64_t> formulaHashes_;  // of the current variety, sorted
  std::vector<float> groupSums_;         // [groupCount, partCount * dim]
  std::vector<float> varietySums_;       // [varietyCount, partCount * dim]
};

}  // namespace

void measureUsage(const Corpus& corpus, const UsageRequest& request, const UsageSums& sums,
                  ThreadPool& pool) {
  const OccurrenceIndex index(corpus, request, pool);
  std::vector<std::unique_ptr<TargetProcessor>> processors(pool.count());
  pool.parallelFor(request.targetCount, [&](size_t target, int worker) {
    if (!processors[worker])
      processors[worker] = std::make_unique<TargetProcessor>(corpus, request, index, sums);
    processors[worker]->processTarget(target);
  });
}

}  // namespace isogloss

#include "cpu/kernels.h"

#include "cpu/float_negatives.h"
#include "cpu/gemm.h"
#include "cpu/tile_contexts.h"
#ifdef ISOGLOSS_BYTE_PRODUCTS
#include "cpu/quantized_negatives.h"
#endif

namespace isogloss {
namespace {

// The number of rows to prefetch ahead.
constexpr int prefetchDistance = 8;

// Calls visit(item) in order, and fetch(item) prefetchDistance items earlier.
template <class Item, class Fetch, class Visit>
ISOGLOSS_INLINE void forEachWithPrefetch(ArrayView<Item> items, Fetch fetch, Visit visit) {
  for (int i = 0; i < items.count + prefetchDistance; i++) {
    if (i < items.count) fetch(items.first[i]);
    if (i >= prefetchDistance) visit(items.first[i - prefetchDistance]);
  }
}

float dot(const float* a, const float* b, int stride) {
  FloatVector sum{};
  for (int offset = 0; offset < stride; offset += lanes) sum += load(a + offset) * load(b + offset);
  return reduceSum(sum);
}

// Sums `width` vectors at a time in registers, then the remaining columns at decreasing widths.
template <int width = 13, class Stride>
ISOGLOSS_INLINE void averageColumns(int offset, float* mean, const float* rows, ArrayView<RowEntry> entries,
                                    ArrayView<RowEntry> nextEntries, Stride stride) {
  for (; offset + width * lanes <= stride; offset += width * lanes) {
    FloatVector sums[width] = {};
    for (int i = 0; i < entries.count; i++) {
      if (i < nextEntries.count)
        prefetch(rows + size_t(nextEntries.first[i].row) * stride + offset, width * lanes);
      const float* row = rows + size_t(entries.first[i].row) * stride + offset;
      ISOGLOSS_UNROLL
      for (int v = 0; v < width; v++) sums[v] += entries.first[i].weight * load(row + v * lanes);
    }
    ISOGLOSS_UNROLL
    for (int v = 0; v < width; v++) store(mean + offset + v * lanes, sums[v]);
  }
  if constexpr (width > 1) averageColumns<width - 1>(offset, mean, rows, entries, nextEntries, stride);
}

void averageInputRows(float* mean, const float* rows, ArrayView<RowEntry> entries,
                      ArrayView<RowEntry> nextEntries, int runtimeStride) {
  dispatchStride(runtimeStride, [=](auto stride) {
    averageColumns(0, mean, rows, entries, nextEntries, stride);
    for (int i = entries.count; i < nextEntries.count; i++)
      prefetch(rows + size_t(nextEntries.first[i].row) * stride, stride);
  });
}

void accumulateGradients(Gradients sums, Gradients tileGradients, uint32_t firstIndex,
                         ArrayView<ScatterEntry> scatterEntries, int runtimeStride) {
  dispatchStride(runtimeStride, [=](auto stride) {
    forEachWithPrefetch(
        scatterEntries,
        [=](ScatterEntry scatterEntry) {
          prefetch(tileGradients.rows + size_t(scatterEntry.index - firstIndex) * stride, stride);
          prefetch(tileGradients.absErrorSums + (scatterEntry.index - firstIndex));
          prefetch<PrefetchMode::write>(sums.rows + size_t(scatterEntry.sum) * stride, stride);
          prefetch<PrefetchMode::write>(sums.absErrorSums + scatterEntry.sum);
        },
        [=](ScatterEntry scatterEntry) {
          float* sum = sums.rows + size_t(scatterEntry.sum) * stride;
          const float* row = tileGradients.rows + size_t(scatterEntry.index - firstIndex) * stride;
          // The mask discards the previous step's sum. A branch on isFirst would mispredict.
          const IntVector keepMask = IntVector{} + (int(scatterEntry.isFirst) - 1);
          for (int offset = 0; offset < stride; offset += lanes)
            store(sum + offset, applyMask(keepMask, load(sum + offset)) + load(row + offset));
          sums.absErrorSums[scatterEntry.sum] =
              applyMask(keepMask, splat(sums.absErrorSums[scatterEntry.sum]))[0] +
              tileGradients.absErrorSums[scatterEntry.index - firstIndex];
        });
  });
}

void computeGradientStats(Gradients sums, int count, int runtimeStride, GradientStats* stats) {
  dispatchStride(runtimeStride, [=](auto stride) {
    for (int i = 0; i < count; i++) {
      const float* sum = sums.rows + size_t(i) * stride;
      const FloatVector head = applyMask(getLaneIndices() > 0, load(sum));
      FloatVector squares = head * head;
      for (int offset = lanes; offset < stride; offset += lanes)
        squares += load(sum + offset) * load(sum + offset);
      stats[i] = {sums.absErrorSums[i], sum[0], sqrtf(reduceSum(squares))};
    }
  });
}

// The scales are computed here, where the wait for each row hides their latency.
template <class GetUpdate, class ComputeScale>
ISOGLOSS_INLINE void applyUpdates(const UpdateBatch& batch, int count, GetUpdate getUpdate,
                                  ComputeScale computeScale) {
  dispatchStride(batch.stride, [=, rows = batch.rows, sums = batch.sums](auto stride) {
    uint32_t fetchedSum = ~0u;
    StepScale scales[prefetchDistance];
    for (int i = 0; i < count + prefetchDistance; i++) {
      StepScale& scale = scales[unsigned(i) % prefetchDistance];
      if (i >= prefetchDistance) {
        const auto update = getUpdate(i - prefetchDistance);
        float* row = rows + size_t(update.row) * stride;
        const float* gradient = sums + size_t(update.sum) * stride;
        const FloatVector nonBias = splat(scale.nonBias);
        store(row, load(row) + (getLaneIndices() > 0 ? nonBias : splat(scale.bias)) * load(gradient));
        for (int offset = lanes; offset < stride; offset += lanes)
          store(row + offset, load(row + offset) + nonBias * load(gradient + offset));
      }
      if (i >= count) continue;
      const auto update = getUpdate(i);
      prefetch<PrefetchMode::write>(rows + size_t(update.row) * stride, stride);
      if (fetchedSum != update.sum) prefetch(sums + size_t(update.sum) * stride, stride);
      fetchedSum = update.sum;
      scale = computeScale(update);
    }
  });
}

void applyOutputUpdates(const UpdateBatch& batch, ArrayView<int32_t> words,
                        const SamplingProbabilities* probabilities) {
  for (int i = 0; i < words.count; i++) prefetch(probabilities + words.first[i]);
  applyUpdates(
      batch, words.count,
      [=](int i) {
        return RowUpdate{uint32_t(words.first[i]), uint32_t(i), 0};
      },
      [=](RowUpdate update) {
        return computeOutputScale(batch.shape, batch.step, batch.otherCurvature, batch.stats[update.sum],
                                  probabilities[update.row]);
      });
}

void applyInputUpdates(const UpdateBatch& batch, ArrayView<RowUpdate> updates) {
  applyUpdates(
      batch, updates.count, [=](int i) { return updates.first[i]; },
      [=](RowUpdate update) {
        return computeInputScale(batch.shape, batch.step, batch.otherCurvature, batch.stats[update.sum],
                                 update.otherUseFraction);
      });
}

void trainTile(const Tile& tile) {
  TileContexts(tile).run();
#ifdef ISOGLOSS_BYTE_PRODUCTS
  if (tile.allowsQuantization) return QuantizedNegatives(tile).run();
#endif
  if (tile.shape.negativeGroups == 1) FloatNegatives<1>(tile).run();
  if (tile.shape.negativeGroups == 2) FloatNegatives<2>(tile).run();
  if (tile.shape.negativeGroups == 4) FloatNegatives<4>(tile).run();
}

int filterCandidates(const CandidateFilter& filter) {
  constexpr int batchSize = 256;
  Hit* hit = filter.hits;
  for (int first = 0; first < filter.candidateCount; first += batchSize) {
    const int count = minValue(batchSize, filter.candidateCount - first);
    const float* rows[batchSize];
    float scales[batchSize];
    for (int i = 0; i < roundUp(count, blockRows); i++) {
      const uint32_t row = filter.candidates[first + minValue(i, count - 1)];
      rows[i] = filter.rows + size_t(row) * filter.dim;
      // The padding scores NaN, which reaches no threshold.
      scales[i] = i < count ? filter.inverseNorms[row] : __builtin_nanf("");
    }
    gemm(
        roundUp(count, blockRows), filter.queryCount,
        [dim = filter.dim](int) {
          return Interval{0, dim};
        },
        [&](int block, int r, ptrdiff_t d) { return rows[block + r][d]; },
        [queries = filter.queries, pitch = size_t(filter.queryCount)](ptrdiff_t d) {
          return queries + d * pitch;
        },
        [&](int i, int query, FloatVector sum) {
          const FloatVector scores = sum * scales[i];
          for (uint32_t bits = compareGreaterEqual(scores, load(filter.thresholds + query)); bits;
               bits &= bits - 1) {
            const int lane = __builtin_ctz(bits);
            *hit++ = {query + lane, filter.candidates[first + i], scores[lane]};
          }
        });
  }
  return int(hit - filter.hits);
}

}  // namespace

extern const Kernels ISOGLOSS_KERNELS;
const Kernels ISOGLOSS_KERNELS{lanes,
                               dot,
                               averageInputRows,
                               accumulateGradients,
                               computeGradientStats,
                               applyOutputUpdates,
                               applyInputUpdates,
                               trainTile,
                               filterCandidates};

}  // namespace isogloss

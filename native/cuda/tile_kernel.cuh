// The second phase of a step. A block processes one tile, and each warp one segment and 16 of the negatives.
//
// G stays in registers: its transpose is obtained by recomputing the scores, which is cheaper than passing it
// through shared memory. Rows wider than a chunk take one block per chunk.
#pragma once

#include "cuda/model.cuh"

namespace isogloss {

__device__ __forceinline__ float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }

// Converts scores to G, as the left operand of a product, and adds |G| to the absErrorSums of the lane's
// rows.
template <class ComputeError>
__device__ __forceinline__ void computeErrors(const AccumulatorFragment& scores, ComputeError computeError,
                                              uint32_t (&errors)[4], float (&absErrorSums)[2]) {
#pragma unroll
  for (int part = 0; part < 4; part++) {
    const int half = part / 2, cell = part % 2 * 2, row = getFragmentRow(cell),
              column = getFragmentColumn(half, cell);
    const float left = computeError(row, column, scores[half][cell]);
    const float right = computeError(row, column + 1, scores[half][cell + 1]);
    errors[part] = packHalf2(left, right);
    absErrorSums[part % 2] += fabsf(left) + fabsf(right);
  }
}

// gradient += G times one slice of `other`.
template <class Other>
__device__ __forceinline__ void addWeighted(AccumulatorFragment& gradient, const uint32_t (&errors)[4],
                                            const Other& other, int slice) {
  uint32_t rows[4];
  other.template load<true>(rows, slice);
  multiplyAdd(gradient[0], errors, rows[0], rows[1]);
  multiplyAdd(gradient[1], errors, rows[2], rows[3]);
}

// The occurrences of a row tile, and their words' list.
struct RowTargets {
  const GradientTarget* targets;  // [count]
  int count, round;
  unsigned long long* absErrorSums;
  const MaxAbs* other;  // of the vectors that the gradients sum
};

// Writes the gradients of a lane's two rows to their GradientTargets.
class GradientScatter {
 public:
  template <class ChunkType>
  __device__ __forceinline__ GradientScatter(const DeviceModelView& model, const RowTargets& rows,
                                             ChunkType chunk, const float (&laneAbsErrorSums)[2])
      : remainingPairCount_(model.pairCount - chunk.firstSlice() * slicePairs) {
    // Both loads precede the first branch, so that their latencies overlap.
    GradientTarget targets[2] = {};
#pragma unroll
    for (int row = 0; row < 2; row++) {
      if (getFragmentRow(2 * row) < rows.count) targets[row] = rows.targets[getFragmentRow(2 * row)];
    }
    const MaxAbs other = *rows.other;
    const int laneInRow = getLaneIndex() % 4;
    const bool hasBias = chunk.index == 0 && laneInRow == 0;
    biasScaleFactor_ = hasBias ? __uint_as_float(other.nonBias) / __uint_as_float(other.bias) : 1;
#pragma unroll
    for (int row = 0; row < 2; row++) {
      const float absErrorSum = reduceSum<4>(laneAbsErrorSums[row]);
      const GradientTarget& target = targets[row];
      // A partial row is written even if it is zero, because it holds an earlier step's values.
      isPartial_[row] = target.errorBound > 0 && !target.isAccumulator;
      isAccumulated_[row] = target.isAccumulator && absErrorSum != 0;
      if (target.isAccumulator) {
        addresses_[row] = model.getAccumulator(target.row) + chunk.firstSlice() * slicePairs + laneInRow;
      } else {
        addresses_[row] = model.getPartialRow(target.row + rows.round) + chunk.firstSlice() * sliceQuads +
                          laneInRow % 2 * 2 + laneInRow / 2;
      }
      scales_[row] = 1 / model.computeGradientUnit(maxValue(1u, target.errorBound), other).nonBias;
      if (hasBias && target.errorBound > 0 && absErrorSum != 0)
        atomicAdd(rows.absErrorSums + target.activeIndex, __float2ull_rn(absErrorSum * absErrorScale));
    }
  }

  __device__ __forceinline__ void write(const AccumulatorFragment& gradient, int slice) const {
#pragma unroll
    for (int row = 0; row < 2; row++) {
      const float scale = scales_[row], firstScale = slice == 0 ? scale * biasScaleFactor_ : scale;
      const float4 value{gradient[0][2 * row] * firstScale, gradient[0][2 * row + 1] * scale,
                         gradient[1][2 * row] * scale, gradient[1][2 * row + 1] * scale};
      // A lane has two pairs, 8 coordinates apart. Adjacent lanes exchange one, so that each stores a quad.
      const HalfQuad pairs = packQuad(value, 1 / halfGradientUnit);
      const bool isOdd = getLaneIndex() % 2;
      const uint32_t received = __shfl_xor_sync(fullWarpMask, isOdd ? pairs.x : pairs.y, 1);
      const HalfQuad quad{isOdd ? received : pairs.x, isOdd ? pairs.y : received};
      if (isPartial_[row]) static_cast<HalfQuad*>(addresses_[row])[slice * sliceQuads] = quad;
      if (!isAccumulated_[row]) continue;
      FixedPair* sums = static_cast<FixedPair*>(addresses_[row]) + slice * slicePairs;
      atomicAdd(sums, toFixed(value.x, value.y));
      // A row may end in the middle of its last slice.
      if (slice * slicePairs + 4 < remainingPairCount_) atomicAdd(sums + 4, toFixed(value.z, value.w));
    }
  }

 private:
  static constexpr int slicePairs = sliceDims / 2, sliceQuads = sliceDims / 4;

  void* addresses_[2];  // of the lane's first quad of a partial row, or first pair of an accumulator
  bool isPartial_[2], isAccumulated_[2];
  float scales_[2];
  float biasScaleFactor_;  // coordinate 0 has a scale of its own
  int remainingPairCount_;
};

// Accumulates the gradient of a warp's own 16 rows over a sequence of other row tiles.
template <class ChunkType, class Own>
class Accumulator {
 public:
  __device__ __forceinline__ Accumulator(ChunkType chunk, const Own& own) : chunk_(chunk), own_(own) {
    operands_.load(chunk, own);
  }

  template <class Other, class ComputeError>
  __device__ __forceinline__ void accumulateGradient(const Other& other, ComputeError computeError) {
    AccumulatorFragment scores = {};
    computeScores<false>(scores, other);
    uint32_t errors[4];
    computeErrors(scores, computeError, errors, absErrorSums_);
#pragma unroll
    for (int slice = 0; slice < ChunkType::sliceCount; slice++) {
      if (chunk_.containsSlice(slice)) addWeighted(gradient_[slice], errors, other, slice);
    }
  }

  // Computes the gradient of `other` from the warp's own rows, and scatters it one slice at a time.
  template <class Other, class ComputeError>
  __device__ __forceinline__ void scatterContextGradient(const Other& other, ComputeError computeError,
                                                         const DeviceModelView& model,
                                                         const RowTargets& rows) const {
    AccumulatorFragment scores = {};
    computeScores<true>(scores, other);
    uint32_t errors[4];
    float absErrorSums[2] = {};
    computeErrors(
        scores, [&](int row, int column, float score) { return computeError(column, row, score); }, errors,
        absErrorSums);
    const GradientScatter scatter(model, rows, chunk_, absErrorSums);
#pragma unroll
    for (int slice = 0; slice < ChunkType::sliceCount; slice++) {
      if (!chunk_.containsSlice(slice)) continue;
      AccumulatorFragment gradient = {};
      addWeighted(gradient, errors, own_, slice);
      scatter.write(gradient, slice);
    }
  }

  __device__ __forceinline__ void scatterGradient(const DeviceModelView& model,
                                                  const RowTargets& rows) const {
    const GradientScatter scatter(model, rows, chunk_, absErrorSums_);
#pragma unroll
    for (int slice = 0; slice < ChunkType::sliceCount; slice++) {
      if (chunk_.containsSlice(slice)) scatter.write(gradient_[slice], slice);
    }
  }

 private:
  // Computes own times other^T, or its transpose.
  template <bool transposed, class Other>
  __device__ __forceinline__ void computeScores(AccumulatorFragment& scores, const Other& other) const {
#pragma unroll
    for (int slice = 0; slice < ChunkType::sliceCount; slice++) {
      if (!chunk_.containsSlice(slice)) continue;
      uint32_t otherFragment[4];
      other.template load<false>(otherFragment, slice);
      if constexpr (transposed) {
        addDots(scores, otherFragment, operands_.slices[slice]);
      } else {
        addDots(scores, operands_.slices[slice], otherFragment);
      }
    }
    if constexpr (transposed) {
      addUnstagedDots(scores, chunk_, other, own_);
    } else {
      addUnstagedDots(scores, chunk_, own_, other);
    }
  }

  const ChunkType chunk_;
  const Own own_;
  ChunkFragments<ChunkType::sliceCount> operands_;
  AccumulatorFragment gradient_[ChunkType::sliceCount] = {};
  float absErrorSums_[2] = {};
};

template <bool isSingleChunk, int sliceCount>
__global__ void __launch_bounds__(blockThreads, isSingleChunk ? 2 : 1)
    trainTiles(const DeviceModelView model, const StepView view) {
  using ChunkType = Chunk<isSingleChunk, sliceCount>;
  if (int(blockIdx.x) >= view.state->step.tileCount) return;
  const Shape shape = model.shape;
  const ChunkType chunk{int(blockIdx.y), model.halfPitch / sliceDims};
  const int warp = getWarpIndex(), firstCenter = blockIdx.x * tileCenters;
  const int32_t* spans = view.batch.words + blockIdx.x * tileSegments * shape.span();
  const ContextBounds* contextBounds = view.batch.contextBounds + firstCenter;
  float* negativeWeights = reinterpret_cast<float*>(getSharedMemory() + stagingBytesOfSlices<sliceCount>);

  const auto getCenterWord = [&](int segment, int i) {
    return spans[segment * shape.span() + shape.window + i];
  };
  const auto getOutputTargets = [&](int firstOccurrence, int count) {
    return RowTargets{view.targets + firstOccurrence, count, 0, view.outputs.absErrorSums,
                      &model.scalars->centers};
  };
  const auto getCenterTile = [&](int segment) {
    return makeRowTile<sliceCount>(
        0, segment, [&, segment](int i) { return model.getCenterRow(getCenterWord(segment, i)); });
  };
  getCenterTile(warp).stageAsync(chunk);
  if (threadIdx.x < tileCenters)
    negativeWeights[threadIdx.x] = -computeNegativeWeight(shape, contextBounds[threadIdx.x]);
  if (firstCenter + blockIdx.y + threadIdx.x == 0) model.scalars->outputsInTiles = model.scalars->outputs;

  for (int first = 0; first < shape.tileNegatives(); first += roundNegatives) {
    const int firstNegative = blockIdx.x * shape.tileNegatives() + first;
    const int32_t* negatives = view.negatives + firstNegative;
    const auto getNegativeTile = [&](int group) {
      return makeRowTile<sliceCount>(
          1, group, [&, group](int i) { return model.getOutputRow(negatives[group * rowTileSize + i]); });
    };
    // Products are cheap, so pairs across negative groups are computed and given a weight of zero.
    const auto makeErrorFunction = [&](int segment, int group) {
      const int negativeGroup = (first + group * rowTileSize) / shape.groupNegatives();
      return [=](int center, float score) {
        const float weight = negativeWeights[segment * segmentCenters + center];
        return (shape.getNegativeGroup(center) == negativeGroup ? weight : 0.f) * sigmoid(score);
      };
    };
    getNegativeTile(warp).stageAsync(chunk);
    waitForCopies();
    __syncthreads();

    {
      Accumulator<ChunkType, decltype(getNegativeTile(warp))> own(chunk, getNegativeTile(warp));
#pragma unroll 1
      for (int segment = 0; segment < tileSegments; segment++) {
        own.accumulateGradient(getCenterTile(segment),
                               [computeError = makeErrorFunction(segment, warp)](
                                   int, int center, float score) { return computeError(center, score); });
      }
      own.scatterGradient(
          model, getOutputTargets(model.occurrences.firstNegative + firstNegative + warp * rowTileSize,
                                  rowTileSize));
    }

    Accumulator<ChunkType, decltype(getCenterTile(warp))> own(chunk, getCenterTile(warp));
#pragma unroll 1
    for (int group = 0; group < blockWarps; group++) {
      own.accumulateGradient(getNegativeTile(group),
                             [computeError = makeErrorFunction(warp, group)](int center, int, float score) {
                               return computeError(center, score);
                             });
    }
    __syncthreads();

    // After the last round, each warp's contexts reuse the shared memory of its negatives.
    const int slotCount = first + roundNegatives < shape.tileNegatives() ? 0 : shape.span();
#pragma unroll 1
    for (int firstSlot = 0; firstSlot < slotCount; firstSlot += rowTileSize) {
      const auto getWord = [&](int i) {
        return firstSlot + i < slotCount ? spans[warp * slotCount + firstSlot + i] : noWord;
      };
      const auto contexts =
          makeRowTile<sliceCount>(1, warp, [&](int i) { return model.getOutputRow(getWord(i)); });
      const auto computeError = [&](int center, int slot, float score) {
        const int offset = firstSlot + slot - shape.window - center;
        return computeContextWeight(shape, contextBounds[warp * segmentCenters + center], offset) *
               sigmoid(-score);
      };
      contexts.stageAsync(chunk);
      waitForCopies();
      __syncwarp();
      own.accumulateGradient(contexts, computeError);
      const int firstOccurrence =
          model.occurrences.firstSlot + (blockIdx.x * tileSegments + warp) * slotCount + firstSlot;
      own.scatterContextGradient(contexts, computeError, model,
                                 getOutputTargets(firstOccurrence, slotCount - firstSlot));
      __syncwarp();
    }
    own.scatterGradient(model, {view.targets + firstCenter + warp * segmentCenters, segmentCenters,
                                first / roundNegatives, view.centers.absErrorSums, &model.scalars->outputs});
  }
}

struct TileKernel {
  void (*kernel)(DeviceModelView, StepView);
  size_t chunkCount;
  int sharedBytes;
};

template <bool isSingleChunk, int sliceCount>
TileKernel makeTileKernel(int halfPitch) {
  return {trainTiles<isSingleChunk, sliceCount>, ceilDiv<size_t>(halfPitch, sliceCount * sliceDims),
          stagingBytesOfSlices<sliceCount> + tileCenters * int(sizeof(float))};
}

// Dims 113 to 128 are a single chunk on GPUs with more than 64 KB of shared memory per block.
inline TileKernel selectTileKernel(int halfPitch, int maxSharedBytes) {
  if (halfPitch == chunkDims) return makeTileKernel<true, chunkSlices>(halfPitch);
  const TileKernel wide = makeTileKernel<true, chunkSlices + 1>(halfPitch);
  if (halfPitch == chunkDims + sliceDims && wide.sharedBytes <= maxSharedBytes) return wide;
  return makeTileKernel<false, chunkSlices>(halfPitch);
}

}  // namespace isogloss

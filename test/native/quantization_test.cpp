// The CPU's 8-bit products, against its float products on the same tile.
#include <cmath>

#include "test_support.h"

namespace isogloss {
namespace {

// Returns coordinate `d` of tile row `row`, for d > 0.
using GetValue = std::function<double(int row, int d)>;

class TileFixture {
 public:
  TileFixture(const Kernels& kernels, Shape shape, const GetValue& getValue)
      : kernels_(kernels),
        shape_(shape),
        stride_(roundUp(shape.dim, kernels.lanes)),
        rowCount_(Tile::rowCount(shape)),
        values_(size_t(rowCount_) * stride_) {
    for (int row = 0; row < rowCount_; row++) {
      float* values = &values_[size_t(row) * stride_];
      rows_.push_back(values);
      // Contexts stay zero, so that the negatives make up the whole gradient of a center.
      if (row >= tileCenters && row < Tile::getFirstNegative(shape)) continue;
      values[0] = float(row < tileCenters ? 2 : -1.5 - sampleUniform(1, row));
      for (int d = 1; d < shape.dim; d++) values[d] = float(getValue(row, d));
    }
  }

  // The gradients of the centers and negatives, each followed by its absErrorSum.
  std::vector<double> computeGradients(bool allowsQuantization, uint64_t roundingKey) const {
    std::vector<ContextBounds> bounds(tileCenters, {2, 1});
    bounds[5] = {0, 0};
    std::vector<float> gradients(values_.size()), absErrorSums(rowCount_),
        scratch(Tile::getScratchFloatCount(shape_, stride_));
    kernels_.trainTile({shape_,
                        stride_,
                        bounds.data(),
                        rows_.data(),
                        {gradients.data(), absErrorSums.data()},
                        scratch.data(),
                        allowsQuantization,
                        roundingKey});
    std::vector<double> result;
    for (int row = 0; row < rowCount_; row++) {
      if (row >= tileCenters && row < Tile::getFirstNegative(shape_)) continue;
      result.insert(result.end(), &gradients[row * stride_], &gradients[row * stride_] + shape_.dim);
      result.push_back(absErrorSums[row]);
    }
    return result;
  }

  // The error of the mean of `runCount` roundings relative to the float result, in the worst of three parts:
  // coordinate 0, the other coordinates, and the absErrorSums.
  double measureError(int runCount) const {
    const std::vector<double> expected = computeGradients(false, 0);
    std::vector<double> errors = expected;
    for (int run = 0; run < runCount; run++) {
      const std::vector<double> actual = computeGradients(true, splitMix64(run));
      for (size_t i = 0; i < errors.size(); i++) errors[i] -= actual[i] / runCount;
    }
    double errorSquares[3] = {}, expectedSquares[3] = {}, worst = 0;
    for (size_t i = 0; i < errors.size(); i++) {
      const int column = int(i % (shape_.dim + 1)), part = (column > 0) + (column == shape_.dim);
      errorSquares[part] += errors[i] * errors[i];
      expectedSquares[part] += expected[i] * expected[i];
    }
    for (int part = 0; part < 3; part++) {
      const double error = std::sqrt(errorSquares[part] / (expectedSquares[part] + 1e-15));
      if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
    }
    return worst;
  }

 private:
  const Kernels& kernels_;
  const Shape shape_;
  const int stride_, rowCount_;
  std::vector<float> values_;
  std::vector<const float*> rows_;
};

const Shape shapes[] = {{100, 5, 50}, {32, 2, 50}, {113, 9, 51}, {512, 20, 200}};

// Rows of norm about 3, as in a trained model, that vary in length by a factor of 3.
double sampleValue(const Shape& shape, int row, int d) {
  return (sampleUniform(2 + row, d) - 0.5) * (0.5 + sampleUniform(0, row)) * 10 / std::sqrt(shape.dim);
}

void testRoundingIsUnbiased(const DeviceUnderTest& device) {
  for (const Shape& shape : shapes) {
    const TileFixture fixture(*device.kernels, shape,
                              [&](int row, int d) { return sampleValue(shape, row, d); });
    requireBelow(fixture.measureError(1), 0.1, "the error of one rounding");
    requireBelow(fixture.measureError(64), 0.035, "the error of the mean of 64 roundings");
  }
}

void testExtremeRowsDoNotOverflow(const DeviceUnderTest& device) {
  for (const Shape& shape : shapes) {
    const std::pair<std::string, GetValue> cases[] = {
        {"parallel rows", [&](int, int d) { return (d % 3 ? 2 : -2) / std::sqrt(shape.dim); }},
        {"opposite rows", [&](int row, int) { return (row < tileCenters ? 1 : -1) / std::sqrt(shape.dim); }},
        {"rows in half of each quad", [&](int, int d) { return d % 4 < 2 ? 0 : 2 / std::sqrt(shape.dim); }},
        {"one large coordinate", [](int, int d) { return d == 7 ? 2 : 0; }},
        {"one dominant pair", [](int row, int d) { return d == 7 ? (row % 127 == 0 ? 3 : 0.01) : 0; }},
        {"zero negatives",
         [&](int row, int d) { return row < tileCenters ? sampleValue(shape, row, d) : 0; }},
        {"tiny rows", [&](int row, int d) { return 1e-6 * sampleValue(shape, row, d); }},
    };
    for (const auto& [name, getValue] : cases) {
      requireBelow(TileFixture(*device.kernels, shape, getValue).measureError(4), 0.1,
                   "the error with " + name);
    }
  }
}

}  // namespace

TestCases getQuantizationTests() {
  return {{"cpu: 8-bit products are close to float products, and unbiased", testRoundingIsUnbiased},
          {"cpu: 8-bit products do not overflow on extreme rows", testExtremeRowsDoNotOverflow}};
}

}  // namespace isogloss

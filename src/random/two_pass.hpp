// The frame of the samplers on vectors.
//
// A quick pass without branches settles nearly every draw of a tile. The rest are packed together,
// so that the careful pass runs on full vectors too. Which pass makes a draw depends only on the
// cell's own stream and parameters.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "random/blocks.hpp"

namespace credence {

/// The most cells that a pass gets at once. Its working columns then stay in the nearest cache.
inline constexpr std::size_t pass_size = 192;
/// What a pass writes in place of a draw, which is never negative.
inline constexpr double unsettled_draw = -1;

template <class T>
struct alignas(64) PassColumn : std::array<T, pass_size> {};

/// A block of each cell's stream.
struct PassBits {
  PassBits(const DrawSites& sites, std::uint32_t block) {
    random_bits(sites, block, first.data(), second.data());
  }
  PassColumn<std::uint64_t> first, second;
};

/// Lists the places of the negative values, and counts them. `count` is a multiple of 8.
std::size_t list_negative(const double* values, std::size_t count, std::uint32_t* places);

template <std::size_t parameters>
using ParameterColumns = std::array<const double*, parameters>;

/// The cells of a tile that still wait for their draws.
template <std::size_t parameters>
class WaitingCells {
 public:
  WaitingCells(const DrawSites& sites, ParameterColumns<parameters> given, double* draws)
      : sites_(sites), given_(given), draws_(draws) {}

  bool is_full() const { return count_ == pass_size; }
  void add(std::uint32_t cell) { cells_[count_++] = cell; }

  /// Calls `careful(sites, parameters, attempt, draws)` until none is left.
  template <class Careful>
  void settle(Careful careful) {
    for (std::uint32_t attempt = 0; count_ > 0; ++attempt) {
      PassColumn<double> found;
      const DrawSites packed = pack();
      ParameterColumns<parameters> columns;
      for (std::size_t p = 0; p < parameters; ++p) columns[p] = values_[p].data();
      careful(packed, columns, attempt, found.data());
      std::size_t left = 0;
      for (std::size_t i = 0; i < count_; ++i) {
        draws_[cells_[i]] = found[i];
        cells_[left] = cells_[i];
        left += found[i] < 0 ? 1 : 0;
      }
      count_ = left;
    }
  }

 private:
  // Copies of the last cell fill the last vector.
  DrawSites pack() {
    const std::size_t padded = (count_ + 7) / 8 * 8;
    for (std::size_t i = 0; i < padded; ++i) {
      const std::uint32_t cell = cells_[std::min(i, count_ - 1)];
      replicates_[i] = sites_.replicates[cell];
      agents_[i] = sites_.agents[cell];
      for (std::size_t p = 0; p < parameters; ++p) values_[p][i] = given_[p][cell];
    }
    return {sites_.key, replicates_.data(), agents_.data(), sites_.step, padded};
  }

  PassColumn<std::uint32_t> cells_, replicates_, agents_;
  std::array<PassColumn<double>, parameters> values_;
  DrawSites sites_;
  ParameterColumns<parameters> given_;
  double* draws_;
  std::size_t count_ = 0;
};

/// Fills `draws` by `quick(sites, parameters, draws)` and then, where need be, by `careful`.
template <std::size_t parameters, class Quick, class Careful>
void draw_in_two_passes(const DrawSites& sites, ParameterColumns<parameters> given, double* draws,
                        Quick quick, Careful careful) {
  WaitingCells<parameters> waiting(sites, given, draws);
  for (std::size_t first = 0; first < sites.count; first += pass_size) {
    const std::size_t size = std::min(pass_size, sites.count - first);
    ParameterColumns<parameters> columns = given;
    for (const double*& column : columns) column += first;
    quick(sites.slice(first, size), columns, draws + first);
    PassColumn<std::uint32_t> places;
    const std::size_t unsettled = list_negative(draws + first, size, places.data());
    for (std::size_t i = 0; i < unsettled; ++i) {
      waiting.add(first + places[i]);
      if (waiting.is_full()) waiting.settle(careful);
    }
  }
  waiting.settle(careful);
}

}  // namespace credence

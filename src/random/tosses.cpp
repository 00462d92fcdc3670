#include "random/tosses.hpp"

#include <algorithm>
#include <credence/vectorize.hpp>

namespace credence {

std::uint64_t Tosses::digits_of(double chance) {
  return chance < 1 ? std::uint64_t(chance * 0x1p64) : UINT64_MAX;
}

void Tosses::add(std::uint32_t one, std::uint32_t other, const std::uint32_t* replicates,
                 const std::uint64_t* chances, std::size_t first, std::size_t count) {
  const std::uint32_t lower = std::min(one, other), higher = std::max(one, other);
  for (std::size_t done = 0; done < count;) {
    const std::size_t at = count_, size = std::min(count - done, capacity - at);
    CREDENCE_INDEPENDENT
    for (std::size_t k = 0; k < size; ++k) {
      lower_[at + k] = lower;
      higher_[at + k] = higher;
      replicates_[at + k] = replicates[done + k];
      chances_[at + k] = chances[done + k];
      places_[at + k] = first + done + k;
    }
    done += size;
    count_ += size;
    if (count_ == capacity) finish();
  }
}

void Tosses::finish() {
  std::fill_n(unsettled_.begin(), count_, wanted_);
  std::fill_n(found_.begin(), count_, 0);
  // A block leaves a quarter of the tosses unsettled. Until few are left, all pairs go on.
  const std::uint32_t blocks_for_all = std::bit_width(unsigned(std::popcount(wanted_))) / 2 + 1;
  for (std::uint32_t block = 0; count_ > 0; ++block) {
    compare_two_digits(block);
    if (block + 1 >= blocks_for_all) keep_unsettled();
  }
}

void Tosses::compare_two_digits(std::uint32_t block) {
  Column<std::uint64_t> first, second;
  const std::size_t padded = (count_ + 7) / 8 * 8;
  random_bits_of_pairs({key_, replicates_.data(), lower_.data(), 0, padded}, higher_.data(), block,
                       first.data(), second.data());
  vectorize(padded, [first = first.data(), second = second.data(), chances = chances_.data(),
                     unsettled = unsettled_.data(), found = found_.data()](std::size_t i) {
    for (const std::uint64_t digits : {first[i], second[i]}) {
      const std::uint64_t digit_of_chance = -(chances[i] >> 63);
      const std::uint64_t settled = (digits ^ digit_of_chance) & unsettled[i];
      found[i] |= settled & digits;
      unsettled[i] ^= settled;
      chances[i] <<= 1;
    }
  });
}

void Tosses::keep_unsettled() {
  Column<std::uint32_t> kept;
  std::size_t count = 0;
  for (std::size_t i = 0, last = count_; i < last; ++i) {
    results_[places_[i]] = found_[i];
    kept[count] = i;
    count += unsettled_[i] != 0 ? 1 : 0;
  }
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t i = kept[k];
    for (auto* column : {&lower_, &higher_, &replicates_}) (*column)[k] = (*column)[i];
    for (auto* column : {&places_, &chances_, &unsettled_, &found_}) (*column)[k] = (*column)[i];
  }
  count_ = count;
}

}  // namespace credence

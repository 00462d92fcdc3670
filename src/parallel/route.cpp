#include "parallel/route.hpp"

#include <algorithm>

namespace credence {

Route::Route(const Ranks& ranks, const ByRank<std::uint32_t>& wanted,
             const std::function<std::uint32_t(std::uint32_t)>& row_of)
    : ranks_(ranks),
      size_(wanted.values.size()),
      from_each_(wanted.counts),
      asked_(ranks.exchange(wanted)) {
  for (std::uint32_t& item : asked_.values) item = row_of(item);
}

std::size_t Route::senders() const {
  return from_each_.size() - std::ranges::count(from_each_, 0) -
         (from_each_[ranks_.rank()] > 0 ? 1 : 0);
}

void Route::fetch(Strided<const double> from, Strided<double> into, std::size_t count) const {
  const std::vector<std::uint32_t>& rows = asked_.values;
  outgoing_.resize(rows.size() * count);
  for (std::size_t c = 0; c < count; ++c) {
    const double* column = from.data + c * from.stride;
    for (std::size_t i = 0; i < rows.size(); ++i) outgoing_[i * count + c] = column[rows[i]];
  }
  const bool in_place = count == 1;
  if (!in_place) incoming_.resize(size_ * count);
  ranks_.exchange_bytes(outgoing_.data(), asked_.counts, in_place ? into.data : incoming_.data(),
                        from_each_, count * sizeof(double));
  for (std::size_t c = 0; c < count && !in_place; ++c) {
    for (std::size_t i = 0; i < size_; ++i)
      into.data[c * into.stride + i] = incoming_[i * count + c];
  }
}

void Route::deliver(const double* values, double* column) const {
  const std::vector<std::uint32_t>& rows = asked_.values;
  outgoing_.resize(rows.size());
  ranks_.exchange_bytes(values, from_each_, outgoing_.data(), asked_.counts, sizeof(double));
  for (std::size_t i = 0; i < rows.size(); ++i) column[rows[i]] = outgoing_[i];
}

}  // namespace credence

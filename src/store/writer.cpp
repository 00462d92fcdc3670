#include "store/writer.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>

#include "store/disk.hpp"

namespace credence {
namespace {

constexpr std::size_t small_write = 1 << 14, most_pending_values = 1 << 18,
                      most_pending_paths = 512;

// Extends `box` by `next`, if the values of the two follow each other in row-major order.
bool extend(h5::Box& box, const h5::Box& next) {
  std::size_t d = 0;
  while (d + 1 < box.size() && box[d] == next[d] && box[d].size() == 1) ++d;
  const auto rest = std::ptrdiff_t(d + 1);
  if (box[d].last != next[d].first ||
      !std::equal(box.begin() + rest, box.end(), next.begin() + rest)) {
    return false;
  }
  box[d].last = next[d].last;
  return true;
}

// MPI may hang if only some ranks can open the file.
h5::File open_on_all(const std::filesystem::path& file, const Ranks& ranks) {
  ranks.agree([&] {
    if (!ranks.is_root() && !exists(file)) {
      throw JobError(
          fmt::format("rank {} cannot see {}; put the output in a folder that all hosts share",
                      ranks.rank(), file.string()));
    }
    require_writable(file);
  });
  return h5::File::update(file, ranks);
}

}  // namespace

Writer::Writer(std::filesystem::path file, const Ranks& ranks)
    : path_(std::move(file)), ranks_(ranks), file_(open_on_all(path_, ranks)) {}

// Closing is collective, and after an error this rank may be alone.
Writer::~Writer() {
  if (ranks_.size() > 1) file_.abandon();
}

template <class T>
void Writer::write(const Region& region, std::span<const T> values) {
  if (values.empty()) return;
  checksum_ += checksum(region.path, region.box, values);
  unsynced_bytes_ += double(values.size_bytes());
  if (values.size() > small_write || std::is_same_v<T, std::int64_t>) {
    return write_now(region.path, region.box, values.data());
  }
  const auto [entry, is_new] = pending_.try_emplace(region.path, Pending{region.box, {}});
  Pending& pending = entry->second;
  if (!is_new && !extend(pending.box, region.box)) {
    write_now(region.path, pending.box, pending.values.data());
    pending_values_ -= pending.values.size();
    pending = {region.box, {}};
  }
  pending.values.insert(pending.values.end(), values.begin(), values.end());
  pending_values_ += values.size();
  if (pending_values_ > most_pending_values || pending_.size() > most_pending_paths) {
    write_pending();
  }
}

template void Writer::write(const Region&, std::span<const double>);
template void Writer::write(const Region&, std::span<const std::int32_t>);
template void Writer::write(const Region&, std::span<const std::int64_t>);

template <class T>
void Writer::write_now(const std::string& path, const h5::Box& box, const T* values) {
  try {
    if (!failure_) file_.dataset(path).write(box, values);
  } catch (const JobError& error) {
    failure_ = fmt::format("cannot write to {}: {}", path_.string(), error.what());
  }
}

void Writer::write_pending() {
  for (const auto& [path, pending] : pending_) write_now(path, pending.box, pending.values.data());
  pending_.clear();
  pending_values_ = 0;
}

void Writer::check() const {
  if (failure_) throw JobError(*failure_);
}

// Only raw values change, so HDF5 holds nothing back; and its own flush hides a full disk.
void Writer::sync() {
  write_pending();
  ranks_.agree([&] {
    check();
    sync_to_disk(path_);
  });
  unsynced_bytes_ = 0;
}

void Writer::close() {
  sync();
  ranks_.agree([&] { file_.close(); });
}

}  // namespace credence

// Writes numbers into a file that is already laid out, from every rank independently.
#pragma once

#include <map>
#include <optional>

#include "store/checksum.hpp"
#include "store/result_plan.hpp"

namespace credence {

class Writer {
 public:
  /// Collective.
  Writer(std::filesystem::path file, const Ranks& ranks);
  ~Writer();
  Writer(const Writer&) = delete;

  /// Never throws, since the other ranks may be waiting in a step: `check` reports a failure.
  /// T is double, int32_t or int64_t.
  template <class T>
  void write(const Region& region, std::span<const T> values);
  void check() const;

  /// Of all that this rank has written since the last call.
  std::uint64_t take_checksum() { return std::exchange(checksum_, 0); }
  /// Since the last `sync`.
  double unsynced_bytes() const { return unsynced_bytes_; }

  /// Collective. Returns once everything written is on the disk.
  void sync();
  /// Collective. The same, and the file is closed.
  void close();

 private:
  /// Small writes that continue each other are made as one.
  struct Pending {
    h5::Box box;
    std::vector<double> values;
  };

  template <class T>
  void write_now(const std::string& path, const h5::Box& box, const T* values);
  void write_pending();

  std::filesystem::path path_;
  Ranks ranks_;
  h5::File file_;
  std::map<std::string, Pending> pending_;
  std::size_t pending_values_ = 0;
  std::uint64_t checksum_ = 0;
  double unsynced_bytes_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace credence

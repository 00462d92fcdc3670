// The little of HDF5 that Credence uses, laid out as netCDF-4. Every failure is a JobError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "parallel/ranks.hpp"

namespace credence::h5 {

enum class Type { float64, int64, uint64, int32, int8, text };

/// A block of indices along each dimension.
using Box = std::vector<Interval>;

inline std::uint64_t volume(const Box& box) {
  std::uint64_t count = 1;
  for (const Interval& block : box) count *= block.size();
  return count;
}

/// Cuts a box into pieces of at most `most` values, which follow each other in row-major order.
std::vector<Box> pieces_of(const Box& box, std::uint64_t most);

/// Owns an HDF5 identifier.
class Handle {
 public:
  explicit Handle(std::int64_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  operator std::int64_t() const { return id_; }

 protected:
  std::int64_t id_;
};

/// A group or a dataset, and its attributes.
class Object : public Handle {
 public:
  using Handle::Handle;

  void set(const std::string& name, const std::string& value) const;
  /// Numbers are replaced in place, which is safe even if the process is killed.
  void set(const std::string& name, std::int64_t value) const;
  void set(const std::string& name, double value) const;
  bool has_attribute(const std::string& name) const;
  std::string text(const std::string& name) const;
  double number(const std::string& name) const;
};

/// Contiguous, and allocated when it is made, so that writing values changes no metadata.
class Dataset : public Object {
 public:
  using Object::Object;
  Dataset(Dataset&&) = default;
  /// A dimension records its variables as it closes.
  ~Dataset();

  /// Names the dimensions of a new dataset.
  void attach(const std::vector<const Dataset*>& dimensions) const;

  Box extent() const;
  /// Where its values lie in the file.
  Interval bytes() const;
  bool holds_text() const;
  bool holds_integers() const;

  /// T is double, int64_t, uint64_t or (to write) int32_t, whatever the dataset's own type.
  template <class T>
  void write(const Box& box, const T* values) const;
  template <class T>
  std::vector<T> read(const Box& box) const;
  template <class T>
  void write(const std::vector<T>& values) const {
    write(extent(), values.data());
  }
  void write(const std::vector<std::string>& texts) const;
  std::vector<std::string> read_texts() const;

 private:
  struct Use {
    std::uint64_t dataset;  // a reference, as HDF5 stores it
    int dimension;
  };
  mutable std::vector<Use> uses_;
};

using Dimensions = std::vector<const Dataset*>;

class Group : public Object {
 public:
  using Object::Object;

  bool has(const std::string& name) const;
  /// Of its groups and datasets, in alphabetical order.
  std::vector<std::string> names() const;
  Group group(const std::string& path) const;
  Dataset dataset(const std::string& path) const;

  Group add_group(const std::string& name) const;
  /// A dataset without named dimensions.
  Dataset add_array(const std::string& name, Type type,
                    const std::vector<std::uint64_t>& shape) const;
  /// A dimension with a coordinate, which is still to be written.
  Dataset add_coordinate(const std::string& name, Type type, std::uint64_t size,
                         const std::string& long_name) const;
  /// A dimension whose coordinate is 0, 1, 2, ...
  Dataset add_index(const std::string& name, std::uint64_t size,
                    const std::string& long_name) const;
  /// A dimension without a coordinate.
  Dataset add_dimension(const std::string& name, std::uint64_t size) const;
  Dataset add_variable(const std::string& name, Type type, const Dimensions& dimensions,
                       const std::string& long_name) const;
  /// A variable that reads as `value` everywhere, and takes no space.
  Dataset add_constant(const std::string& name, Type type, const Dimensions& dimensions,
                       const std::string& long_name, double value) const;
};

class File : public Group {
 public:
  /// Replaces any file at `path`.
  static File create(const std::filesystem::path& path);
  static File read(const std::filesystem::path& path);
  /// Collective. Each rank may then write values on its own.
  static File update(const std::filesystem::path& path, const Ranks& ranks = {});

  /// Collective if it was opened so. Reports the errors that the destructor cannot. Close its
  /// datasets and groups first.
  void close();
  /// Lets go of the file without closing it.
  void abandon() { id_ = -1; }

 private:
  using Group::Group;
};

}  // namespace credence::h5

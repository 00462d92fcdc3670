// One dimension of a sweep: a list of values, a list of labelled entries, or the rows of a design.
#pragma once

#include <credence/settings.hpp>

namespace credence {

class Axis {
 public:
  explicit Axis(std::string name) : name_(std::move(name)) {}
  virtual ~Axis() = default;

  const std::string& name() const { return name_; }
  /// The number of points.
  virtual std::size_t size() const = 0;
  /// The swept value, the entry's label, or the row's label or number.
  virtual Setting label(std::size_t point) const = 0;
  virtual std::vector<Setting> settings(std::size_t point) const = 0;
  /// Each key that some point sets, as the first such point sets it.
  virtual std::vector<Setting> keys() const = 0;
  /// What names the file that holds the points; null if the run file holds them.
  virtual const Setting* file() const { return nullptr; }
  /// Whether a point may have a value that none of its conditions uses.
  virtual bool allows_unused() const { return false; }
  /// The axis as a value of [sweep].
  virtual std::string toml() const = 0;

  /// Takes a key, and any within it, out of every point.
  virtual void drop(const std::string& key) = 0;
  virtual void drop_at(std::size_t point, const std::string& key) = 0;

 protected:
  static bool is_within(const std::string& key, const std::string& outer) {
    return key == outer || key.starts_with(outer + '.');
  }

 private:
  std::string name_;
};

using Axes = std::vector<std::unique_ptr<Axis>>;

/// The axes of a [sweep] table, in the order written.
Axes parse_sweep(const Setting& sweep);

/// The axis `name = { file = "points.csv" }`, with a key for each column and a point for each row.
std::unique_ptr<Axis> read_design(const Setting& design);

/// Gives a value from the sweep the key that it sets.
Setting rekeyed(Setting setting, const std::string& key);

}  // namespace credence

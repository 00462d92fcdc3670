// A run file with its `--set` overrides, and the conditions that its sweep spans.
#pragma once

#include <credence/settings.hpp>
#include <functional>

namespace credence {

/// One dimension of a sweep.
struct Axis {
  struct Point {
    Setting label;  // the swept value, or the entry's label
    std::vector<Setting> settings;
  };

  std::string name;
  std::vector<Point> points;
};

class RunFile {
 public:
  static constexpr std::size_t most_conditions = 1'000'000;

  /// `document` is from `parse_toml`; `assignments` are the KEY=VALUE of each `--set`.
  RunFile(const Setting& document, std::string name, const std::vector<std::string>& assignments);
  static RunFile read(const std::filesystem::path& file,
                      const std::vector<std::string>& assignments);

  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t conditions() const;
  /// Where a condition lies on an axis. The first axis varies slowest.
  const Axis::Point& point(std::size_t condition, std::size_t axis) const;
  Settings settings(std::size_t condition) const;

  using Reader = std::function<void(Settings&)>;
  using Note = std::function<void(const std::string&)>;
  /// Has `read` ask for the keys of each condition in turn, then refuses any key that starts with
  /// `prefix` that none asked for. Keys that only the overrides left without use are dropped,
  /// with a `note`. Finding those may take further calls of `read`.
  void check(const Reader& read, const Note& note, const std::string& prefix = "");

  /// After `check`: the file with its overrides and every default, as TOML.
  std::string filled_in() const;

 private:
  void apply(Setting assignment);
  void drop(const std::string& key);
  std::vector<Setting> given() const;
  std::set<std::string> used_without_overrides(const Reader& read) const;

  Setting document_;
  std::vector<std::string> assignments_;
  Settings base_;
  std::vector<Axis> axes_;
  /// The default of each key asked for; null if it has none, or not the same in every condition.
  std::map<std::string, std::shared_ptr<const Setting>> defaults_;
};

/// The keys in a table of sections, each under its dotted name.
std::vector<Setting> flatten(const Setting& table);

/// The axes of a [sweep] table.
std::vector<Axis> parse_sweep(const Setting& sweep);

/// The numbers of `{ from, to, count, log }`. Without `count`, the whole numbers.
std::vector<double> parse_span(const Setting& span, const Range& range, std::size_t most);

}  // namespace credence

// A run file with its `--set` overrides, and the conditions that its sweep spans.
#pragma once

#include <credence/settings.hpp>
#include <functional>

#include "settings/column.hpp"
#include "settings/sections.hpp"
#include "settings/usage.hpp"

namespace credence {

class RunFile {
 public:
  static constexpr std::size_t most_conditions = 1'000'000;

  /// `document` is from `parse_toml`; `assignments` are the KEY=VALUE of each `--set`.
  RunFile(const Setting& document, std::string name, const std::vector<std::string>& assignments);
  static RunFile read(const std::filesystem::path& file,
                      const std::vector<std::string>& assignments);

  const Axes& axes() const { return axes_; }
  /// The keys that are given outside the sweep.
  const Settings& base() const { return base_; }
  std::size_t conditions() const;
  /// Where a condition lies on each axis. The first axis varies slowest.
  std::vector<std::size_t> points(std::size_t condition) const;
  Settings settings(std::size_t condition) const;
  /// `social.rule = "linear", design = 17`; empty without a sweep.
  std::string label(std::size_t condition) const;
  /// The files of designs, by their names in the run file.
  std::map<std::string, std::filesystem::path> design_files() const;

  using Reader = std::function<void(Settings&)>;
  using Note = std::function<void(const std::string&)>;
  /// Calls `read` once for each condition, in order, and then refuses any key or swept value that
  /// none asked for, if the key starts with `prefix`. What only the overrides left without use is
  /// dropped, with a `note`; `conditions` is less if a whole axis went. To find that out, `probe`
  /// is given settings without some overrides: it asks for keys as `read` does, and keeps nothing.
  void check(const Reader& read, const Reader& probe, const Note& note,
             const std::string& prefix = "");

  /// After a `check` that dropped no axis: each axis, followed by the keys that it sets.
  std::vector<Column> columns() const;
  /// After `check`: the file with its overrides and every default, as TOML.
  std::string filled_in() const;

 private:
  void apply(Setting assignment);
  void drop(const std::string& key);
  std::vector<Setting> given() const;
  std::vector<std::pair<std::size_t, Setting>> unused_values(const Usage::SweptKey& swept) const;
  std::vector<Usage> usages_without_overrides(const Reader& probe) const;

  Setting document_;
  std::vector<std::string> assignments_;
  Settings base_;
  Axes axes_;
  Usage usage_;
};

/// The numbers of `{ from, to, count, log }`. Without `count`, the whole numbers.
std::vector<double> parse_span(const Setting& span, const Range& range, std::size_t most);

}  // namespace credence

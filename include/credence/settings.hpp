// The keys of a run file, read with their types and limits checked.
//
// There is no central list of keys. Each part asks for its own, with the default and the limits
// beside the question, and a key that nobody asked for is an error.
#pragma once

#include <credence/math.hpp>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace credence {

/// The finite numbers that a key accepts.
struct Range {
  double low = -infinity;
  double high = infinity;
  bool open_low = false;
  bool open_high = false;
  bool whole = false;

  static constexpr Range any() { return {}; }
  static constexpr Range positive() { return {.low = 0, .open_low = true}; }
  static constexpr Range non_negative() { return {.low = 0}; }
  static constexpr Range probability() { return {.low = 0, .high = 1}; }
  static constexpr Range counts(double low, double high) {
    return {.low = low, .high = high, .whole = true};
  }

  bool contains(double value) const;
  /// "a whole number from 0 to 10".
  std::string describe() const;
};

/// Where a value was written.
struct Origin {
  enum class Level { fallback, file, sweep, command_line };  // later ones override earlier ones

  std::string place;             // "study.toml:12" or "--set"
  std::filesystem::path folder;  // what a path in the value is relative to
  Level level = Level::fallback;
  std::uint32_t line = 0;  // in a run file
};

/// One value. An accessor throws an InputError, with the key and its place, unless it fits.
struct Setting {
  using List = std::vector<Setting>;
  struct Table {
    std::vector<Setting> fields;  // in the order written
  };
  using Value = std::variant<bool, std::int64_t, double, std::string, List, Table>;

  std::string key;   // in full: "belief.alpha.uniform"
  std::string name;  // the last part of the key
  Origin origin;
  Value value;

  bool is_number() const;
  bool is_text() const { return std::holds_alternative<std::string>(value); }
  bool is_flag() const { return std::holds_alternative<bool>(value); }
  bool is_list() const { return std::holds_alternative<List>(value); }
  bool is_table() const { return std::holds_alternative<Table>(value); }

  bool flag() const;
  double number(const Range& range = {}) const;
  /// A whole number, which may be written as 1e6.
  std::int64_t count(std::int64_t low, std::int64_t high) const;
  const std::string& text() const;
  /// The option that the text names, in any letter case.
  std::string choice(const std::vector<std::string>& options) const;
  /// The path of a file that exists.
  std::filesystem::path file() const;

  const List& items() const;
  std::vector<double> numbers(const Range& range = {}) const;
  /// A list of texts or whole numbers, as texts.
  std::vector<std::string> names() const;

  const std::vector<Setting>& fields() const;
  /// Refuses a table with a field that is not among `known`.
  void allow_only(const std::vector<std::string>& known) const;
  const Setting* find(std::string_view field) const;
  const Setting& at(std::string_view field) const;

  /// The value as TOML.
  std::string toml() const;
  /// Throws "PLACE: KEY PROBLEM", so `problem` starts with a verb.
  [[noreturn]] void fail(const std::string& problem) const;
};

/// All the keys of one condition, by their dotted names. Remembers which ones were asked for.
class Settings {
 public:
  explicit Settings(std::string file_name = {}) : file_name_(std::move(file_name)) {}

  void set(Setting setting);
  void erase(const std::string& key);

  /// Null if the user did not give the key.
  const Setting* find(const std::string& key);
  /// A key that must be given.
  const Setting& get(const std::string& key);
  /// A key with a default.
  const Setting& get(const std::string& key, Setting::Value fallback);
  /// Which of some keys that exclude each other is given; null if none is. One from the command
  /// line or a sweep displaces one from the file.
  const Setting* one_of(const std::vector<std::string>& keys);

  /// As `find`, but it does not count as asking.
  const Setting* peek(const std::string& key) const;
  /// The given keys that start with `prefix`, in the order written. Does not count as asking.
  std::vector<const Setting*> under(std::string_view prefix) const;
  /// The keys asked for so far. Each has its default, or null if it has none or was given.
  const auto& asked() const { return asked_; }
  const std::string& file_name() const { return file_name_; }

 private:
  std::string file_name_;
  std::vector<std::shared_ptr<const Setting>> given_;  // in the order written
  std::vector<const Setting*> by_key_;                 // the same, sorted
  std::map<std::string, std::shared_ptr<const Setting>> asked_;
};

}  // namespace credence

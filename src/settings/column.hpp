// What tells the conditions of a sweep apart, as the result and the summary list it.
#pragma once

#include <credence/settings.hpp>

namespace credence {

/// An axis, or a key that the rows of a design or labelled entries set.
struct Column {
  /// A list or a table is its TOML. Where a condition has no value there is NaN, or empty text.
  using Values = std::variant<std::vector<bool>, std::vector<std::int64_t>, std::vector<double>,
                              std::vector<std::string>>;

  std::string name;
  bool is_axis = false;
  Values values;  // by condition
};

/// The values in the narrowest type that holds them all.
Column::Values column_values(const std::vector<std::optional<Setting::Value>>& values);

}  // namespace credence

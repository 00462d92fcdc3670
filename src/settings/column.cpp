#include "settings/column.hpp"

#include <algorithm>

namespace credence {
namespace {

using MaybeValue = std::optional<Setting::Value>;

template <class Type>
bool holds(const MaybeValue& value) {
  return value && std::holds_alternative<Type>(*value);
}

template <class Type>
Type exactly(const MaybeValue& value) {
  return std::get<Type>(value.value_or(Type()));
}

bool is_number_or_missing(const MaybeValue& value) {
  return !value || holds<double>(value) || holds<std::int64_t>(value);
}

double as_number(const MaybeValue& value) {
  if (!value) return std::nan("");
  return holds<double>(value) ? exactly<double>(value) : double(exactly<std::int64_t>(value));
}

std::string as_text(const MaybeValue& value) {
  if (!value || holds<std::string>(value)) return exactly<std::string>(value);
  return Setting{.value = *value}.toml();
}

template <class Type>
std::vector<Type> converted(const std::vector<MaybeValue>& values,
                            Type convert(const MaybeValue&)) {
  std::vector<Type> result(values.size());
  std::transform(values.begin(), values.end(), result.begin(), convert);
  return result;
}

}  // namespace

Column::Values column_values(const std::vector<MaybeValue>& values) {
  using std::ranges::all_of;
  if (all_of(values, holds<bool>)) return converted(values, exactly<bool>);
  if (all_of(values, holds<std::int64_t>)) return converted(values, exactly<std::int64_t>);
  if (all_of(values, is_number_or_missing)) return converted(values, as_number);
  return converted(values, as_text);
}

}  // namespace credence

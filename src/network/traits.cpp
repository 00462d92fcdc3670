#include "network/traits.hpp"

#include <map>
#include <variant>

#include "core/scan.hpp"
#include "network/measures/modularity.hpp"

namespace credence {
namespace {

std::vector<double> numbers_in(const AgentColumn& column, const Names& names) {
  std::vector<double> numbers(column.cells.size(), std::numeric_limits<double>::quiet_NaN());
  for (Agent agent = 0; agent < numbers.size(); ++agent) {
    if (!is_missing(column.cells[agent]))
      numbers[agent] = column.number(agent, Range::any(), names);
  }
  return numbers;
}

// As in a group's `equals`, 1 and 1.0 are the same, and letter case makes no difference.
std::vector<Agent> categories_in(const AgentColumn& column) {
  std::map<std::variant<std::string, double>, Agent> known;
  std::vector<Agent> categories;
  for (const std::string& cell : column.cells) {
    std::variant<std::string, double> value = caseless(cell);
    const auto number = parse_number(cell, column.decimal_comma);
    if (number && std::abs(*number) < 0x1p53) value = *number;
    categories.push_back(is_missing(cell) ? no_category
                                          : known.emplace(value, known.size()).first->second);
  }
  return categories;
}

}  // namespace

Traits read_traits(Settings& settings, const Names& names,
                   const std::function<const AgentColumn&(const Setting& name)>& find) {
  Traits traits;
  if (const Setting* name = settings.find("network.numeric_attribute")) {
    traits.numbers = numbers_in(find(*name), names);
  }
  if (const Setting* name = settings.find("network.category_attribute")) {
    traits.categories = categories_in(find(*name));
  }
  return traits;
}

}  // namespace credence

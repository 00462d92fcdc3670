#include "model/registry.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/text.hpp"

namespace credence {

Field Registry::add(FieldSpec spec) {
  if (std::ranges::count(fields, spec.name, &FieldSpec::name) > 0) {
    throw std::invalid_argument("there is already a field named '" + spec.name + "'");
  }
  const Field field{fields.size()};
  if (!spec.meaning.empty()) {
    if (spec.scope == Scope::link || spec.columns != 1) {
      throw std::invalid_argument("'" + spec.name + "' is not one number for each agent to record");
    }
    const auto copy = [field](const Agents& agents, Columns out) {
      agents.copy(agents[field], out);
    };
    variables.push_back({spec.name, spec.meaning, spec.by_arm, false, {field}, {}, copy});
  }
  fields.push_back(std::move(spec));
  return field;
}

std::optional<Field> Registry::field(const std::string& name) const {
  const auto found = std::ranges::find(fields, name, &FieldSpec::name);
  if (found == fields.end()) return {};
  return Field{std::size_t(found - fields.begin())};
}

std::vector<Field> Registry::fields_from(std::size_t first) const {
  std::vector<Field> some;
  for (std::size_t index = first; index < fields.size(); ++index) some.push_back({index});
  return some;
}

std::vector<Field> Registry::saved_fields() const {
  std::vector<Field> saved = fields_from(0);
  std::erase_if(saved, [&](Field field) { return !(*this)[field].saved; });
  return saved;
}

const Variable* Registry::variable(const std::string& name) const {
  auto found = std::ranges::find(variables, name, &Variable::name);
  if (found == variables.end()) {
    found = std::ranges::find(variables, lower(name),
                              [](const Variable& one) { return lower(one.name); });
  }
  return found == variables.end() ? nullptr : &*found;
}

}  // namespace credence

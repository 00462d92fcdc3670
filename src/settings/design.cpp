// An axis whose points are the rows of a table. It keeps bare values, and makes a row's settings
// when they are asked for, since a design may have a million rows.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/table.hpp"
#include "core/text.hpp"
#include "settings/axis.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

// Keys are in lower case, but the names that users give to groups and the like need not be.
std::string key_of_heading(const std::string& heading) {
  const std::string key = lower(heading);
  const bool has_users_name = is_one_of(key.substr(0, key.find('.')),
                                        {"groups", "events", "memory", "parameters", "measures"});
  return has_users_name ? heading : key;
}

std::optional<Setting::Value> value_of_cell(std::string_view cell, bool decimal_comma) {
  if (const auto whole = parse_integer(cell)) return *whole;
  if (const auto real = parse_number(cell, decimal_comma)) return *real;
  if (is_missing(cell)) return std::nullopt;
  if (is_one_of(cell, {"true", "false"})) return is_one_of(cell, {"true"});
  if (cell.starts_with('[') || cell.starts_with('{')) {
    return parse_assignment(fmt::format("cell={}", cell)).value;
  }
  return std::string(cell);
}

// Marks the items of a list, and the fields of a table, as written where it was.
void spread_origin(Setting& setting) {
  auto* parts = std::get_if<Setting::List>(&setting.value);
  if (auto* table = std::get_if<Setting::Table>(&setting.value)) parts = &table->fields;
  if (parts == nullptr) return;
  for (Setting& part : *parts) {
    part.origin = setting.origin;
    spread_origin(part);
  }
}

class DesignAxis final : public Axis {
 public:
  explicit DesignAxis(const Setting& design) : Axis(design.name), file_(design.at("file")) {
    design.allow_only({"file", "ignore", "allow_unused"});
    if (const Setting* allowed = design.find("allow_unused")) allows_unused_ = allowed->flag();
    const Table table = read_table(file_.file(), {"label"});
    path_ = table.file;
    if (table.rows.empty())
      table.fail(table.header_line, "a design needs a row for each condition");
    for (const Table::Row& row : table.rows) lines_.push_back(row.line);
    std::set<std::size_t> skipped;
    if (suggests_row_numbers(table.header[0])) skipped.insert(0);
    if (const Setting* ignore = design.find("ignore")) ignored_ = ignore->names();
    for (const std::string& heading : ignored_) skipped.insert(table.column(heading));
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      if (!skipped.contains(column)) read_column(table, column);
    }
    if (columns_.empty()) {
      table.fail(table.header_line, "a design needs values under a key, such as world.bias");
    }
  }

  std::size_t size() const override { return lines_.size(); }

  Setting label(std::size_t row) const override {
    if (labels_.empty()) return {file_.key, name(), file_.origin, std::int64_t(row)};
    return setting_at(row, "label", labels_[row]);
  }

  std::vector<Setting> settings(std::size_t row) const override {
    std::vector<Setting> result;
    result.reserve(columns_.size());
    for (const auto& [key, values] : columns_) {
      if (const auto& value = values[row]) result.push_back(setting_at(row, key, *value));
    }
    return result;
  }

  std::vector<Setting> keys() const override {
    std::vector<Setting> result;
    for (const auto& [key, values] : columns_) {
      for (std::size_t row = 0; row < size(); ++row) {
        const auto& value = values[row];
        if (!value) continue;
        result.push_back(setting_at(row, key, *value));
        break;
      }
    }
    return result;
  }

  const Setting* file() const override { return &file_; }

  bool allows_unused() const override { return allows_unused_; }

  std::string toml() const override {
    std::string fields = "file = " + file_.toml();
    std::vector<std::string> quoted(ignored_.size());
    std::ranges::transform(ignored_, quoted.begin(), toml_string);
    if (!quoted.empty()) fields += fmt::format(", ignore = [{}]", fmt::join(quoted, ", "));
    if (allows_unused_) fields += ", allow_unused = true";
    return "{ " + fields + " }";
  }

  void drop(const std::string& key) override {
    const auto is_dropped = [&](const KeyColumn& column) { return is_within(column.key, key); };
    for (const KeyColumn& column : columns_) {
      if (is_dropped(column)) ignored_.push_back(column.key);
    }
    std::erase_if(columns_, is_dropped);
  }

  void drop_at(std::size_t row, const std::string& key) override {
    std::ranges::find(columns_, key, &KeyColumn::key)->values[row].reset();
  }

 private:
  struct KeyColumn {
    std::string key;
    std::vector<std::optional<Setting::Value>> values;  // by row; none leaves the key unset
  };

  void read_column(const Table& table, std::size_t column) {
    const std::string key = key_of_heading(table.header[column]);
    if (key == "label") return read_labels(table, column);
    std::vector<std::optional<Setting::Value>> values;
    values.reserve(size());
    for (const Table::Row& row : table.rows) {
      values.push_back(value_of_cell(row.cell(column), table.decimal_comma[column]));
    }
    if (std::ranges::none_of(values, [](const auto& value) { return value.has_value(); })) {
      if (key.empty()) return;
      table.fail(table.header_line, fmt::format("the column {} has no values", excerpt(key)));
    }
    if (key.find('.') == std::string::npos && !is_one_of(key, {"seed", "steps", "replicates"})) {
      table.fail(table.header_line,
                 fmt::format("the heading {} is not a key in full, such as world.bias; rename the "
                             "column, or list it in sweep.{}.ignore",
                             excerpt(table.header[column]), name()));
    }
    columns_.push_back({key, std::move(values)});
  }

  void read_labels(const Table& table, std::size_t column) {
    std::set<std::string> seen;
    for (const Table::Row& row : table.rows) {
      labels_.push_back(table.name(row, column));
      if (is_total(labels_.back()) && &row == &table.rows.back()) {
        table.fail(row.line, "this row seems to sum up the others: remove it, or rename it");
      }
      if (seen.insert(labels_.back()).second) continue;
      table.fail(row.line, fmt::format("two rows have the label {}", excerpt(labels_.back())));
    }
  }

  Setting setting_at(std::size_t row, const std::string& key, const Setting::Value& value) const {
    const Origin origin{path_ + ':' + fmt::to_string(lines_[row]), {}, Origin::Level::sweep};
    Setting setting{key, key.substr(key.rfind('.') + 1), origin, value};
    if (setting.is_number()) return setting;
    setting.origin.folder = file_.origin.folder;
    spread_origin(setting);
    return rekeyed(std::move(setting), key);
  }

  Setting file_;
  std::string path_;
  bool allows_unused_ = false;
  std::vector<std::string> ignored_;  // headings
  std::vector<std::uint64_t> lines_;  // by row
  std::vector<std::string> labels_;   // by row, if the table has them
  std::vector<KeyColumn> columns_;
};

}  // namespace

std::unique_ptr<Axis> read_design(const Setting& design) {
  return std::make_unique<DesignAxis>(design);
}

}  // namespace credence

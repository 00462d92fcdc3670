#include "settings/paths.hpp"

#include "settings/run_file.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

namespace fs = std::filesystem;

// Calls `visit` for each text in a value, however deep in lists and tables.
void for_each_text(Setting& setting, const auto& visit) {
  if (setting.is_text()) return visit(setting);
  auto* parts = std::get_if<Setting::List>(&setting.value);
  if (auto* table = std::get_if<Setting::Table>(&setting.value)) parts = &table->fields;
  if (parts == nullptr) return;
  for (Setting& part : *parts) for_each_text(part, visit);
}

}  // namespace

bool is_path(const Setting& setting) {
  return setting.is_text() && (setting.key.ends_with(".file") || setting.key.ends_with("_file"));
}

std::vector<fs::path> files_named_by(const fs::path& run_file,
                                     const std::vector<std::string>& assignments) {
  std::set<std::string> names{run_file};
  const auto add = [&](Setting value) {
    for_each_text(value,
                  [&](const Setting& text) { names.insert(text.origin.folder / text.text()); });
  };
  for (const std::string& assignment : assignments) add(parse_assignment(assignment));
  if (!run_file.empty()) {
    const Setting document =
        parse_toml(read_settings_text(run_file), run_file, run_file.parent_path());
    add(document);
    const RunFile study(document, run_file, {});
    for (const auto& axis : study.axes()) {
      for (std::size_t row = 0; axis->file() && row < axis->size(); ++row) {
        for (Setting& cell : axis->settings(row)) add(std::move(cell));
      }
    }
  }
  return {names.begin(), names.end()};
}

Setting with_lasting_paths(Setting setting) {
  for_each_text(setting, [](Setting& text) {
    if (text.origin.level != Origin::Level::command_line || !is_path(text)) return;
    text.value = (fs::current_path() / text.text()).string();
  });
  return setting;
}

}  // namespace credence

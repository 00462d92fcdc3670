#include "study/fingerprint.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/text.hpp"
#include "settings/paths.hpp"
#include "store/checksum.hpp"

namespace credence {
namespace {

std::uint64_t hash_of_text(std::uint64_t hash, std::string_view text) {
  for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001B3;  // as in FNV
  return scramble(hash + text.size());
}

// 2 and 2.0 are one number.
std::uint64_t bits_of_number(const Setting& setting) {
  if (const auto* whole = std::get_if<std::int64_t>(&setting.value)) {
    if (*whole > std::int64_t{1} << 53) return *whole;  // a seed may have more digits than a double
    return std::bit_cast<std::uint64_t>(double(*whole));
  }
  return std::bit_cast<std::uint64_t>(std::get<double>(setting.value));
}

// The ending of a file's name tells its format, and the rest of it does not matter.
std::string ending_of(const std::filesystem::path& file) {
  const std::string last = file.extension();
  return lower(last) == ".gz" ? ending_of(file.stem()) + last : last;
}

std::uint64_t hash_of_value(std::uint64_t hash, const Setting& setting,
                            const Fingerprint::Contents& contents) {
  if (setting.is_flag()) return hash_of_text(hash, setting.flag() ? "true" : "false");
  if (setting.is_number()) return scramble(hash ^ bits_of_number(setting));
  if (is_path(setting)) return hash_of_text(hash, contents(setting) + ending_of(setting.text()));
  if (setting.is_text()) return hash_of_text(hash, setting.text());
  if (setting.is_list()) {
    for (const Setting& item : setting.items()) hash = hash_of_value(hash, item, contents);
    return scramble(hash + setting.items().size());
  }
  std::uint64_t sum = scramble(hash);  // in any order
  for (const Setting& field : setting.fields()) {
    sum += hash_of_value(hash_of_text(hash, field.name), field, contents);
  }
  return sum;
}

// The step of the key's event, or 0.
std::uint64_t first_step_of(const std::string& key, const Settings& settings) {
  constexpr std::string_view section = "events.";
  if (!key.starts_with(section)) return 0;
  const Setting* step = settings.peek(key.substr(0, key.find('.', section.size())) + ".step");
  return step ? std::uint64_t(step->number()) : 0;
}

}  // namespace

std::string ordered_entry_of(const std::string& key) {
  static const std::set<std::string> unordered{"network", "world",   "belief", "social", "choice",
                                               "agents",  "outcome", "output", "links",  "groups"};
  const std::size_t dot = key.find('.');
  if (dot == std::string::npos || unordered.contains(key.substr(0, dot))) return {};
  return key.substr(0, key.find('.', dot + 1));
}

bool is_about_extent(const std::string& key) {
  // Any other key makes a condition a new one, which is safe whatever the key does.
  static const std::set<std::string> keys{
      "steps",        "replicates",     "output.every",     "output.trajectories",
      "output.edges", "output.metrics", "output.variables", "output.state"};
  return keys.contains(key);
}

Fingerprint::Fingerprint(const Settings& settings, const std::deque<Phase>& phases,
                         const Contents& contents) {
  std::map<std::uint64_t, std::uint64_t> by_step;
  for (const Phase& phase : phases) {  // the layout of a state, which a later event may change
    std::uint64_t& layout = by_step[phase.first_step];
    for (const FieldSpec& field : phase.model.registry.fields) {
      if (field.saved) layout = hash_of_text(layout, field.name);
    }
  }
  std::set<std::string> entries;
  std::map<std::pair<std::uint64_t, std::string>, std::uint64_t> counts;  // by step and section
  for (const Setting* given : settings.under("")) {
    const std::string entry = ordered_entry_of(given->key);
    if (entry.empty() || !settings.asked().contains(given->key)) continue;
    if (!entries.insert(entry).second) continue;
    const std::uint64_t step = first_step_of(given->key, settings);
    const std::uint64_t place = ++counts[{step, entry.substr(0, entry.find('.'))}];
    by_step[step] += scramble(hash_of_text(0, entry) + place);
  }
  for (const auto& [key, fallback] : settings.asked()) {
    const Setting* setting = fallback ? fallback.get() : settings.peek(key);
    if (!setting || is_about_extent(key)) continue;
    by_step[first_step_of(key, settings)] +=
        hash_of_value(hash_of_text(0, key), *setting, contents);
  }
  parts_.assign(by_step.begin(), by_step.end());
}

std::uint64_t Fingerprint::through(std::uint64_t step) const {
  std::uint64_t sum = 0;
  for (const auto& [first_step, hash] : parts_) sum += first_step <= step ? hash : 0;
  return sum;
}

std::string Fingerprint::as_lines(std::span<const Fingerprint> fingerprints) {
  std::string lines;
  for (const Fingerprint& one : fingerprints) lines += fmt::format("{:016x}\n", one.whole());
  return lines;
}

std::vector<std::uint64_t> Fingerprint::from_lines(const std::string& lines) {
  std::istringstream in(lines);
  std::vector<std::uint64_t> hashes;
  for (std::uint64_t hash = 0; in >> std::hex >> hash;) hashes.push_back(hash);
  return hashes;
}

}  // namespace credence

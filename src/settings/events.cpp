#include "settings/events.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <utility>

#include "core/scan.hpp"

namespace credence {
namespace {

constexpr std::string_view events_section = "events.";
constexpr std::size_t most_events = 1000;

// Why no event may set a key; empty if one may.
std::string why_fixed(std::string_view key) {
  const bool of_group = take(key, "groups.");
  if (of_group) key.remove_prefix(std::min(key.find('.'), key.size() - 1) + 1);
  const std::string_view section = key.substr(0, key.find('.'));
  if (key == "world.kind") return "the kind of world is the same in all steps";
  if (key == "agents.file") {
    return "the table of agents is the same in all steps; add a column to it, and name that in the "
           "event, as in world.flips = { column = \"later\" }";
  }
  if (key == "belief.forget") return {};
  if (section == "belief") {
    return "beliefs carry over, so of [belief] an event can set only belief.forget";
  }
  if (of_group && section == key) {
    return "a group keeps its members; an event can override their values, or take them out with "
           "agents.active = false";
  }
  if (is_one_of(section, {"world", "social", "choice", "links", "agents", "parameters", "network"}))
    return {};
  return "an event has a step, and sets keys of [world], [social], [choice], [links], [agents], "
         "[parameters] and [network], belief.forget, or a group's overrides";
}

void refuse_clashes(std::span<const Event> events) {
  std::map<std::pair<std::uint64_t, std::string>, std::string> set_by;
  for (const Event& event : events) {
    for (const Setting& change : event.changes) {
      const auto [first, is_new] =
          set_by.try_emplace({event.step, event.key_of(change)}, change.key);
      if (is_new) continue;
      change.fail(fmt::format("and {} both hold from step {} on; keep one, or move an event",
                              first->second, event.step));
    }
  }
}

/// The keys that hold in one phase after another.
class Overlay {
 public:
  explicit Overlay(Settings& given) : given_(given), now_(given.file_name()) {
    for (const Setting* setting : given.under("")) {
      if (!setting->key.starts_with(events_section)) now_.set(*setting);
    }
  }

  void add(const Event& event) {
    if (event.change_to("network.kind")) now_.erase("network.file");
    if (event.change_to("network.file") && now_.peek("network.kind")) {
      now_.erase("network.kind");
      // That is a generator's default, which a result's settings spell out. A file has its own say.
      const Setting* directed = now_.peek("network.directed");
      if (directed && !directed->flag()) now_.erase("network.directed");
    }
    for (Setting change : event.changes) {
      const std::string key = event.key_of(change);
      stated_as_[key] = std::exchange(change.key, key);
      now_.set(std::move(change));
    }
  }

  Settings settings() const { return now_; }

  /// `latest` are the events that begin the phase.
  void pass_on_questions(const Settings& phase, std::span<const Event> latest) {
    for (const auto& [key, fallback] : phase.asked()) {
      if (latest.empty() && fallback) {
        given_.get(key, fallback->value);
      } else if (latest.empty() || phase.peek(key)) {
        given_.find(stated_as_.contains(key) ? stated_as_[key] : key);
      }
    }
    for (const Event& event : latest) offer_keys(phase, event);
  }

 private:
  // A misspelt key gets its advice from the keys that were asked for beside it.
  void offer_keys(const Settings& phase, const Event& event) {
    const auto is_asked = [&](const Setting& change) {
      return phase.asked().contains(event.key_of(change));
    };
    if (std::ranges::all_of(event.changes, is_asked)) return;
    for (const auto& [key, fallback] : phase.asked()) {
      if (why_fixed(key).empty()) given_.find(event.prefix() + key);
    }
  }

  Settings& given_;
  Settings now_;
  std::map<std::string, std::string> stated_as_;  // the full keys of those that events have set
};

std::string describe_phase(std::span<const Event> latest) {
  std::vector<std::string> names;
  for (const Event& event : latest) names.push_back("events." + event.name);
  return fmt::format("from step {} on, after {}", latest[0].step, fmt::join(names, " and "));
}

}  // namespace

const Setting* Event::change_to(std::string_view start) const {
  const auto found = std::ranges::find_if(
      changes, [&](const Setting& change) { return key_of(change).starts_with(start); });
  return found == changes.end() ? nullptr : &*found;
}

std::vector<Event> read_events(Settings& settings) {
  std::vector<Event> events;
  for (const Setting* setting : settings.under(events_section)) {
    const std::string rest = setting->key.substr(events_section.size());
    const std::string name = rest.substr(0, rest.find('.'));
    if (name == rest) setting->fail("belongs in a named event, such as [events.scandal]");
    if (name.empty() || name.find_first_of("/\n") != std::string::npos) {
      setting->fail("needs an event name that is on one line, is not empty and has no /");
    }
    auto event = std::ranges::find(events, name, &Event::name);
    if (event == events.end()) event = events.insert(event, {name, 0, {}});
    if (events.size() > most_events) setting->fail(fmt::format("passes {} events", most_events));
    const std::string key = event->key_of(*setting);
    if (key == "step") continue;
    const std::string reason = why_fixed(key);
    if (!reason.empty()) setting->fail("cannot be set: " + reason);
    event->changes.push_back(*setting);
  }
  for (Event& event : events)
    event.step = settings.get(event.prefix() + "step").count(1, UINT32_MAX);
  std::ranges::sort(events, {},
                    [](const Event& event) { return std::tie(event.step, event.name); });
  refuse_clashes(events);
  return events;
}

void check_steps_of(const std::vector<Event>& events, Settings& settings, std::uint64_t steps) {
  if (events.empty() || events.back().step <= steps) return;
  settings.get(events.back().prefix() + "step")
      .fail(fmt::format("is {}, and the run ends at step {}; raise steps, or move the event",
                        events.back().step, steps));
}

void for_each_phase(Settings& settings, const std::vector<Event>& events,
                    const std::function<void(std::span<const Event>, Settings&)>& read) {
  if (events.empty()) return read({}, settings);
  Overlay overlay(settings);
  const auto read_phase = [&](std::span<const Event> latest, bool is_last) {
    Settings phase = overlay.settings();
    if (!is_last) phase.erase("outcome.stop");
    try {
      read(latest, phase);
    } catch (const InputError& error) {
      overlay.pass_on_questions(phase, latest);
      if (latest.empty()) throw;
      throw InputError(fmt::format("{} ({})", error.what(), describe_phase(latest)));
    }
    overlay.pass_on_questions(phase, latest);
  };
  read_phase({}, false);
  for (auto next = events.begin(); next != events.end();) {
    const std::span<const Event> latest(
        next, std::ranges::upper_bound(events, next->step, {}, &Event::step));
    for (const Event& event : latest) overlay.add(event);
    next += std::ssize(latest);
    read_phase(latest, next == events.end());
  }
}

}  // namespace credence

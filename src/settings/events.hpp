// The [events.NAME] of a condition, which divide its steps into *phases* with settings of their
// own.
#pragma once

#include <credence/settings.hpp>
#include <functional>
#include <span>

namespace credence {

struct Event {
  std::string name;
  std::uint64_t step;
  /// Under their full keys, such as events.scandal.world.bias.
  std::vector<Setting> changes;

  /// What stands before the keys that it sets.
  std::string prefix() const { return "events." + name + '.'; }
  /// The key that one of its changes sets: world.bias.
  std::string key_of(const Setting& change) const { return change.key.substr(prefix().size()); }
  /// Its first change to a key that starts so; null if it has none.
  const Setting* change_to(std::string_view start) const;
};

/// In the order of their steps. Refuses those that change what cannot change.
std::vector<Event> read_events(Settings& settings);
/// Refuses an event that would never happen.
void check_steps_of(const std::vector<Event>& events, Settings& settings, std::uint64_t steps);

/// Calls `read(events, settings)` for step 0, and for each step that has events, which are laid
/// over the settings of the phase before. Only the last phase has `outcome.stop`. What `read` asks
/// for counts as asked of `settings`.
void for_each_phase(Settings& settings, const std::vector<Event>& events,
                    const std::function<void(std::span<const Event>, Settings&)>& read);

}  // namespace credence

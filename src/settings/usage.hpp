// Which keys and swept values the conditions of a run file ask for.
#pragma once

#include "settings/axis.hpp"

namespace credence {

class Usage {
 public:
  struct Key {
    /// Null if the key has no default, or not the same in every condition.
    std::shared_ptr<const Setting> fallback;
    bool given = false;  // in a condition that asked for it
  };

  struct SweptKey {
    std::size_t axis;
    std::string key;
    std::string holder;      // the key that conditions ask for: belief.alpha for its `uniform`
    std::vector<bool> used;  // by point of the axis
    /// By condition: its own value, the file's or the default, or none if it does not ask. Empty
    /// for the key that the axis is named after.
    std::vector<std::optional<Setting::Value>> values;
    bool is_column;
  };

  Usage() = default;
  explicit Usage(const Axes& axes);

  /// Takes note of the next condition, once it has been read. `points` is its place on each axis.
  void add(const Settings& settings, const std::vector<std::size_t>& points);

  const std::map<std::string, Key>& keys() const { return keys_; }
  const std::vector<SweptKey>& swept() const { return swept_; }
  /// Whether a condition both gave the key and asked for it.
  bool is_used(const std::string& key) const;
  /// Whether a condition at this point of the key's axis asked for it.
  bool is_used_at(std::size_t point, const std::string& key) const;

 private:
  std::map<std::string, Key> keys_;  // all that were asked for
  std::vector<SweptKey> swept_;
};

}  // namespace credence

// Links that change in a run: they follow a record of contacts, or listeners rewire them.
#pragma once

#include <optional>

#include "model/assembly.hpp"
#include "model/stage.hpp"

namespace credence {

struct Model;

/// The engine's part in it. Every call is collective.
class LinkKeeper {
 public:
  virtual ~LinkKeeper() = default;

  /// Lays out the links that are there now.
  virtual void find_current() = 0;
  /// The same, with those of a record's other steps too.
  virtual void find_all() { find_current(); }
  /// Replaces the links that have been dropped.
  virtual void rewire() {}
  /// A saved field of links is about to be read or written, with a value for each link of the
  /// shard's network.
  virtual void open_fields() = 0;
};

/// What `links.drop` and `links.replace` keep. A listener has the slots that it started with.
struct Rewiring {
  enum class Replace { by_nobody, by_anyone, by_friend };
  /// In `sources`, of a link that was dropped and not replaced.
  static constexpr double vacant = -1;

  /// Empty if nobody has a `links.drop`.
  static std::optional<Rewiring> read(Assembly& setup, std::vector<std::string>& notes);

  /// Saved, of links: the numbers of the agents who send the messages, and the edges' weights.
  Field sources;
  std::optional<Field> weights;
  /// 1 for a link that is to go, and for its listener, until the step's rewiring is done.
  Field dropped, dropping;
  std::vector<Replace> replace;  // by group
};

/// Puts the stages that change links around those that the model has listed.
void add_link_changes(Assembly& setup, Model& model);

}  // namespace credence

// Promises that let the engine save work. A built-in rule or world makes one by inheriting from it.
// They are not public, since a false one would change results without an error.
#pragma once

namespace credence {

/// A rule whose new belief and memories follow from the messages alone, whoever hears them.
struct Impartial {};
/// A rule that sends means and changes only means, and uses `Agents::new_means` if it is offered.
struct MovesMeans {};
/// A world with one arm, whose experiments do not depend on beliefs.
struct Passive {};

template <class Promise, class Part>
bool promises(const Part& part) {
  return dynamic_cast<const Promise*>(&part) != nullptr;
}

}  // namespace credence

// The short cuts: stages that do the work of some of the model's, in less time and to the same
// bits.
#pragma once

#include "engine/layout.hpp"

namespace credence {

class ShortCuts {
 public:
  /// Adds the fields that they may need.
  ShortCuts(const Layout& layout, std::vector<FieldSpec>& fields);

  /// For the stages of a step, after which the `wanted` fields are read.
  Stages apply(Stages stages, const std::vector<Field>& wanted) const;
  /// For a pass that ends one step and starts the next.
  void apply_across_steps(Stages& stages) const;

 private:
  bool can_pack_evidence() const;
  void pack_evidence(Stages& stages) const;
  void draw_packed(Stages& stages) const;
  void choose_between_two(Stages& stages, const std::vector<Field>& wanted) const;
  void learn_and_tell(Stages& stages) const;
  void absorb_once(Stages& stages) const;

  const Layout& layout_;
  const Model& model_;
  Field packed_;
};

}  // namespace credence

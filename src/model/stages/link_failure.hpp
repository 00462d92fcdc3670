// `links.failure`: in each step, each link is down with some chance.
#pragma once

#include "model/assembly.hpp"
#include "model/stage.hpp"

namespace credence {

struct Model;

struct LinkFailure {
  /// Empty if no link fails. Call it before the parts that listen take the pooling's weighing.
  static std::optional<LinkFailure> read(Assembly& setup, Model& model);

  /// `Storage::link_fates` has a word for each link. The step's bit says whether the link is up.
  static constexpr std::uint32_t steps_in_a_word = 64;
  static std::uint64_t bit_of(std::uint32_t step) { return 1ULL << step % steps_in_a_word; }

  /// A stage that does the work of `average` straight from the fates, if it needs no more than
  /// those. Call it once the weighing is final, and before `Pooling::absorbing`.
  Stages pool_if_plain(Assembly& setup, Model& model) const;
  /// Puts the stage just before the first that needs it, so that both can share a pass.
  void insert_into(Stages& step) const;

  Parameter chance;
  Stage stage;
};

}  // namespace credence

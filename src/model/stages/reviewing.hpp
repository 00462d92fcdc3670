// What a model tells about its agents between steps: to the census, and to the record.
#pragma once

#include "model/model.hpp"

namespace credence {

/// Fills in `Model::review` and `Model::swaying`, with their fields.
void add_review(Setup& setup, Model& model);
/// Declares `mean`, `sd` and the family's own variables.
void add_belief_variables(Model& model);

}  // namespace credence

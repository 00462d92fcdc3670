// An inference as text, as JSON and as a file for ArviZ and plots.
#pragma once

#include "infer/inference.hpp"
#include "store/draws.hpp"

namespace credence::infer {

std::string text_report(const Inference& inference);
std::string json_report(const Inference& inference);

/// `settings` is the inference file with its defaults, and `report` the JSON report.
InferenceData inference_data(const Inference& inference, const std::string& settings,
                             const std::string& report);

}  // namespace credence::infer

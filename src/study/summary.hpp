// The outcomes of each condition, with 95% intervals, from a finished or an unfinished result.
#pragma once

#include <array>
#include <credence/settings.hpp>

namespace credence {

/// NaN where there is no figure.
struct Estimate {
  double value = std::nan(""), low = std::nan(""), high = std::nan("");
};

inline constexpr std::array<const char*, 7> estimate_names{
    "correct", "wrong", "polarized", "undecided", "error", "spread", "steps_to_correct"};

struct Summary {
  struct Row {
    std::vector<Setting::Value> labels;  // by axis
    std::uint64_t replicates = 0;
    std::array<Estimate, estimate_names.size()> estimates;
    /// So many were undecided at the step limit that a time to be correct would flatter it.
    bool needs_more_steps = false;
  };

  std::vector<std::string> axes;
  std::vector<Row> rows;
  bool partial = false;
  std::uint64_t planned_replicates = 0;  // of each condition
};

Summary summarise(const std::filesystem::path& result);

}  // namespace credence

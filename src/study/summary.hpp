// The figures of each condition, with 95% intervals. A figure that would mislead is left out.
#pragma once

#include "study/estimate.hpp"
#include "study/stored_result.hpp"

namespace credence {

struct Summary {
  struct Column {
    enum class Kind { verdict, share, number };  // a verdict is a share too
    std::string name;
    Kind kind;
  };

  struct Row {
    std::uint64_t replicates = 0;  // behind the figures
    std::uint64_t failed = 0;
    std::uint64_t timed_correct = 0;  // the replicates behind steps_to_correct
    /// So many reached the step limit that a mean time would flatter the condition.
    bool needs_more_steps = false;
    std::vector<Estimate> estimates;  // by column
  };

  std::vector<Column> columns;  // steps_to_correct is the last
  std::vector<Row> rows;
};

Summary summarise(const StoredResult& result);

/// Whether the summary has a column of this name, which an axis or a measure then cannot take.
bool is_summary_column(const std::string& name);

}  // namespace credence

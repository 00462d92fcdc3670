// A run file taken as far as the engine, with no result file.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "engine/batch.hpp"
#include "study/replicate_factory.hpp"

namespace credence {

/// A path that is removed afterwards.
struct ScratchFile {
  explicit ScratchFile(const std::string& name)
      : path(testing::TempDir() + std::to_string(getpid()) + name) {}
  ~ScratchFile() { std::filesystem::remove(path); }

  std::filesystem::path path;
};

class SmallStudy {
 public:
  explicit SmallStudy(const std::string& text)
      : study_(options_for(text), Ranks()), factory_(study_, nullptr) {}

  const Study& study() const { return study_; }

  /// Replicates of the first condition, at step 0.
  std::unique_ptr<Batch> start(Interval replicates) {
    const ReplicateRange range{0, replicates};
    auto batch = std::make_unique<Batch>(factory_.make({&range, 1}), std::vector<Field>{});
    batch->start();
    return batch;
  }

 private:
  RunOptions options_for(const std::string& text) {
    std::ofstream(file_.path) << text;
    return {.run_file = file_.path};
  }

  ScratchFile file_{"study.toml"};
  Study study_;
  ReplicateFactory factory_;
};

/// A variable of the replicate in a lane, by agent number.
inline std::vector<double> by_agent(Batch& batch, const std::string& variable,
                                    std::size_t lane = 0) {
  const Layout& layout = batch.layout();
  ColumnStore cells = batch.report(*layout.model().registry.variable(variable), 0);
  std::vector<double> values(layout.rows());
  for (std::size_t cell = lane; cell < layout.real_cells(); cell += layout.lanes()) {
    values[layout.numbers()[cell]] = cells.columns()[0][cell];
  }
  return values;
}

/// An agent and its sources, in ascending order.
inline std::vector<Agent> neighbourhood(const Network& network, Agent agent) {
  std::vector<Agent> all{agent};
  const Network listed = network.with_rows();
  std::ranges::copy(listed.sources(agent), std::back_inserter(all));
  std::ranges::sort(all);
  return all;
}

}  // namespace credence

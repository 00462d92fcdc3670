// The memory of a batch: the columns of its fields and parameters, random bits and scratch space.
#pragma once

#include <optional>

#include "engine/link_fates.hpp"
#include "engine/mailbox.hpp"
#include "engine/permuted_sums.hpp"
#include "engine/plan.hpp"
#include "model/storage.hpp"

namespace credence {

/// Why a replicate cannot go on.
struct Failure {
  std::uint32_t step;
  Agent agent;
  std::string what;  // "agent NAME PROBLEM"
};

class State final : public Storage {
 public:
  /// Collective.
  State(const Layout& layout, const Plan& plan);

  static State& of(const Agents& agents) { return static_cast<State&>(Storage::of(agents)); }

  const Layout& layout() const { return layout_; }
  std::size_t tile_size() const { return tile_size_; }

  /// Collective. Takes every tile through the stages, and publishes what they wrote to be heard.
  void run(const Pass& pass);
  /// The agents from cell `first` on, with all scratch space free again.
  Agents tile(std::size_t first, std::size_t size, std::size_t arm = 0);
  /// Calls `visit(first cell, size)` for each tile.
  template <class Visit>
  void for_each_tile(Visit visit) const {
    const std::size_t cells = layout_.cells();
    for (std::size_t first = 0; first < cells; first += tile_size_) {
      visit(first, std::min(tile_size_, cells - first));
    }
  }

  /// Of all arms. A field of the replicates has a tile's worth.
  Columns columns(Field field) { return stores_[field.index].columns(); }
  Columns totals(Field field, std::size_t arm) const;
  /// Null unless they suit the batch.
  const PermutedSums* permuted_sums();
  /// Gives each agent of a tile what the first agent of its replicate has in these fields.
  void copy_first_row(const Agents& agents, const std::vector<Field>& fields);

  /// A column of a field for one replicate: one value, one for each row, or each row's links.
  void read(Field field, std::size_t column, std::size_t lane, std::vector<double>& append_to);
  /// The reverse. Returns the values that it did not need.
  std::span<const double> write(Field field, std::size_t column, std::size_t lane,
                                std::span<const double> values);

  /// Failures count only in lanes that are watched, as all replicates' are at first.
  void watch(std::size_t lane, bool watched) { watched_[lane] = watched ? 1 : 0; }
  /// 1 or 0 for each of `Layout::sum_lanes`.
  const double* watched() const { return watched_.data(); }
  /// Runs users' code. On a split network the other ranks may be waiting, so an exception is kept
  /// for `take_failures`, and no more work is done until then.
  template <class Work>
  void guard(Work work) {
    if (layout_.ranks().size() == 1) return work();
    try {
      if (!exception_) work();
    } catch (...) {
      exception_ = std::current_exception();
    }
  }
  /// Collective. The earliest failure of each lane since the last call.
  std::map<std::size_t, Failure> take_failures();

  void grow_scratch(std::size_t columns) override;
  std::size_t first_link(std::size_t cell) const override { return layout_.first_link(cell); }
  void evaluate(const Agents& agents, StartValue value, double* column) const override;
  void edge_weights(const Agents& agents, double* by_link) const override;
  const std::uint64_t* link_fates(const Agents& agents, Parameter chance) override;
  RandomWords shared_block(const Agents& agents, std::uint32_t steps) override;
  void fail(std::size_t cell, const std::string& problem) override;
  Inbox::Wiring wiring(std::size_t first) const override { return layout_.wiring(first); }
  Columns heard(Field field, std::size_t arm) const override;
  Agent agent_at(std::size_t place) override;

 private:
  std::size_t length_of(const FieldSpec& field, Room room) const;
  void place_field(Field field, Room room);
  void place_parameter(Parameter parameter);
  void run_tile(const Pass& pass, std::size_t first, std::size_t size);
  Columns of_arm(Columns all, Field field, std::size_t arm) const;

  const Layout& layout_;
  const Plan& plan_;
  std::size_t tile_size_;
  std::vector<ColumnStore> stores_;                  // by field
  std::vector<std::unique_ptr<Mailbox>> mailboxes_;  // by field, of those that are heard
  std::vector<BigVector<double>> parameter_values_;
  std::vector<std::uint32_t> replicates_;
  std::vector<ColumnStore> scratch_;  // the last is in use; tiles may still point into the others
  ColumnStore first_rows_;
  std::vector<Agent> agents_by_place_;         // made when first asked for
  std::optional<PermutedSums> permuted_sums_;  // likewise
  LinkFates link_fates_{layout_, [this](std::size_t place) { return agent_at(place); }};
  BigVector<std::uint32_t> words_;
  std::vector<std::uint64_t> word_stamps_;  // by tile, which block its words hold
  RandomKey word_key_;
  std::uint32_t word_steps_ = 0;
  std::vector<double> watched_;
  std::exception_ptr exception_;
  std::map<std::size_t, Failure> failures_;  // by lane
};

}  // namespace credence

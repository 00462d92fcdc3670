#include "study/saved_state.hpp"

namespace credence {
namespace {

std::uint64_t all_arcs(const Network& network, const Ranks& team) {
  return network.is_whole() ? network.arcs() : team.sum(network.arcs());
}

/// Moves a column of links between the ranks' rows and their shares of the agents.
class LinkCollector {
 public:
  explicit LinkCollector(const Shard& shard) {
    const Network& network = shard.network();
    const Ranks& ranks = shard.ranks();
    const Interval share = Interval::share(network.agents(), ranks);
    std::vector<double> starts;  // of each row's links, among the rank's
    std::uint64_t next = 0;
    for (const Agent agent : shard.agents()) {
      starts.push_back(double(std::exchange(next, next + network.degree(agent) + 1)));
    }
    rows_size_ = next;
    starts = shard.collector(share).collect(starts);
    std::vector<std::vector<std::uint32_t>> links(ranks.size()), places(ranks.size());
    std::uint32_t place = 0;
    for (Agent agent = share.first; agent < share.last; ++agent) {
      const int owner = shard.owner(agent);
      for (std::uint32_t k = 0; k <= network.degree(agent); ++k) {
        links[owner].push_back(std::uint32_t(starts[agent - share.first]) + k);
        places[owner].push_back(place++);
      }
    }
    ByRank<std::uint32_t> wanted;
    for (int owner = 0; owner < ranks.size(); ++owner) {
      wanted.values.insert(wanted.values.end(), links[owner].begin(), links[owner].end());
      wanted.counts.push_back(links[owner].size());
      collector_.places.insert(collector_.places.end(), places[owner].begin(), places[owner].end());
    }
    collector_.route = Route(ranks, wanted, std::identity());
    const std::uint64_t first = ranks.sum_below(place);
    share_ = {first, first + place};
  }

  const Shard::Collector& collector() const { return collector_; }
  Interval share() const { return share_; }
  std::size_t rows_size() const { return rows_size_; }

 private:
  Shard::Collector collector_;
  Interval share_;
  std::size_t rows_size_;
};

/// This rank's part in moving one column of a replicate's state.
struct Part {
  Field field;
  std::size_t column;
  const Shard::Collector* collector;  // null for a field of the replicate, which every rank has
  Interval in_file;
  std::size_t rows_size;  // the values that the batch has of it here
};

template <class Visit>
void for_each_part(Batch& batch, std::size_t lane, std::uint64_t offset, Visit visit) {
  const Model& model = batch.layout().model();
  const Shard& shard = *batch.layout().replicate(lane).shard;
  const Agent agents = shard.network().agents();
  const Interval share = Interval::share(agents, shard.ranks());
  const Shard::Collector of_agents = shard.collector(share);
  std::unique_ptr<LinkCollector> of_links;
  for (const Field field : model.registry.saved_fields()) {
    const FieldSpec& spec = model.registry[field];
    Part part{field, 0, nullptr, {0, 1}, 1};
    std::uint64_t length = 1;
    if (spec.scope == Scope::agent) {
      part = {field, 0, &of_agents, share, shard.agents().size()};
      length = agents;
    } else if (spec.scope == Scope::link) {
      if (!of_links) of_links = std::make_unique<LinkCollector>(shard);
      part = {field, 0, &of_links->collector(), of_links->share(), of_links->rows_size()};
      length = agents + all_arcs(shard.network(), shard.ranks());
    }
    for (const Interval own = part.in_file; part.column < model.columns_of(spec); ++part.column) {
      part.in_file = {offset + own.first, offset + own.last};
      visit(part);
      offset += length;
    }
  }
}

}  // namespace

std::uint64_t state_size(const Model& model, const Network& network, const Ranks& team) {
  return std::uint64_t(model.saved_values(network.agents(), double(all_arcs(network, team))));
}

std::vector<Suspended> list_suspended(const Batch& batch) {
  std::vector<Suspended> suspended;
  for (const Replicate& one : batch.layout().replicates()) {
    const std::uint64_t size = state_size(*one.model, one.shard->network(), one.shard->ranks());
    suspended.push_back({one.condition, one.number, batch.step(), 0, size});
  }
  return suspended;
}

void write_state(Batch& batch, std::size_t lane, const std::string& path, std::uint64_t offset,
                 Writer& writer) {
  std::vector<double> values;
  for_each_part(batch, lane, offset, [&](const Part& part) {
    values.clear();
    batch.state().read(part.field, part.column, lane, values);
    if (part.collector) {
      writer.write<double>({path, {part.in_file}}, part.collector->collect(values));
    } else if (batch.layout().ranks().is_root()) {
      writer.write<double>({path, {part.in_file}}, values);
    }
  });
}

void write_state(Batch& batch, std::span<const Suspended> places, Writer& checkpoint) {
  for (std::size_t lane = 0; lane < places.size(); ++lane) {
    write_state(batch, lane, "state", places[lane].offset, checkpoint);
  }
}

void read_state(Batch& batch, std::span<const Suspended> places,
                const std::filesystem::path& checkpoint) {
  const Ranks& team = batch.layout().ranks();
  std::unique_ptr<h5::Dataset> states;  // which keeps its file open
  team.agree(
      [&] { states = std::make_unique<h5::Dataset>(h5::File::read(checkpoint).dataset("state")); });
  std::vector<double> stored, by_row;
  for (std::size_t lane = 0; lane < places.size(); ++lane) {
    for_each_part(batch, lane, places[lane].offset, [&](const Part& part) {
      team.agree([&] { stored = states->read<double>({part.in_file}); });
      by_row.resize(part.rows_size);
      if (part.collector) part.collector->hand_back(stored, by_row);
      batch.state().write(part.field, part.column, lane, part.collector ? by_row : stored);
    });
  }
}

StateShare read_share(Batch& batch, std::size_t lane) {
  StateShare share;
  for_each_part(batch, lane, 0, [&](const Part& part) {
    std::vector<double>& values = share[part.field.index].emplace_back();
    batch.state().read(part.field, part.column, lane, values);
    if (part.collector) values = part.collector->collect(values);
  });
  return share;
}

void write_share(Batch& batch, std::size_t lane, const StateShare& share) {
  std::vector<double> by_row;
  for_each_part(batch, lane, 0, [&](const Part& part) {
    const std::vector<double>& values = share.at(part.field.index)[part.column];
    by_row.resize(part.rows_size);
    if (part.collector) part.collector->hand_back(values, by_row);
    batch.state().write(part.field, part.column, lane, part.collector ? by_row : values);
  });
}

}  // namespace credence

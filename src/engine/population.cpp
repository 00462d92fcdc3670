#include "engine/population.hpp"

#include <algorithm>

namespace credence {

Population::Population(const Layout& layout) : lanes_(layout.lanes()), width_(layout.sum_lanes()) {
  count(layout, std::vector(lanes_, layout.rows()));
}

Population::Population(const Layout& layout,
                       const std::vector<std::vector<std::uint32_t>>& cells_by_lane)
    : lanes_(layout.lanes()), width_(layout.sum_lanes()) {
  std::vector<std::size_t> sizes;
  sizes.reserve(lanes_);
  for (const auto& cells : cells_by_lane) sizes.push_back(cells.size());
  count(layout, sizes);
  cells_.resize(full_ + ragged_.size());
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    for (std::size_t k = 0; k < sizes[lane]; ++k)
      cells_[k * lanes_ + lane] = cells_by_lane[lane][k];
  }
}

void Population::count(const Layout& layout, const std::vector<std::size_t>& sizes) {
  const auto [fewest, most] = std::ranges::minmax(sizes);
  full_ = fewest * lanes_ / width_ * width_;
  ragged_.resize((most * lanes_ + width_ - 1) / width_ * width_ - full_);
  for (std::size_t at = full_; at < full_ + ragged_.size(); ++at) {
    ragged_[at - full_] = at / lanes_ < sizes[at % lanes_] ? 1 : 0;
  }
  sizes_.assign(sizes.begin(), sizes.end());
  layout.ranks().reduce(Ranks::Op::sum, std::span(sizes_));
}

const double* Population::gather(const double* column, BigVector<double>& room) const {
  if (cells_.empty()) return column;
  room.resize(std::max(room.size(), cells_.size()));
  for (std::size_t at = 0; at < cells_.size(); ++at) room[at] = column[cells_[at]];
  return room.data();
}

std::vector<Population> populations_of(const Layout& layout, const double* counted,
                                       const double* active) {
  const Groups& groups = layout.model().groups;
  const std::size_t lanes = layout.lanes(), count = 1 + population_names(groups).size();
  const std::size_t first_view = count - groups.view_names().size();
  std::vector cells(count, std::vector<std::vector<std::uint32_t>>(lanes));
  for (std::size_t lane = 0; lane < lanes && (count > 1 || counted); ++lane) {
    const std::vector<std::vector<bool>>& views = layout.replicate(lane).membership.views;
    const std::uint64_t first_agent = layout.replicate(lane).shard->network().held().first;
    for (std::size_t cell = lane; cell < layout.real_cells(); cell += lanes) {
      if (active && active[cell] == 0) continue;
      if (counted && counted[cell] > 0) cells[0][lane].push_back(cell);
      if (layout.groups()) cells[1 + layout.groups()[cell]][lane].push_back(cell);
      for (std::size_t v = 0; v < views.size(); ++v) {
        if (views[v][layout.numbers()[cell] - first_agent])
          cells[first_view + v][lane].push_back(cell);
      }
    }
  }
  std::vector<Population> populations;
  populations.push_back(counted ? Population(layout, cells[0]) : Population(layout));
  for (std::size_t p = 1; p < count; ++p) populations.emplace_back(layout, cells[p]);
  return populations;
}

std::vector<std::string> population_names(const Groups& groups) {
  std::vector<std::string> names = groups.names();
  if (!names.empty()) names.insert(names.begin(), "rest");
  names.insert(names.end(), groups.view_names().begin(), groups.view_names().end());
  return names;
}

}  // namespace credence

// A count table as a binary search tree in AVX-512's registers, which serves 32 cells at a time
// without a load for each. It settles a draw as the table's guide would.
#pragma once

#include <memory>
#include <vector>

#include "random/leading_bits.hpp"

namespace credence {

/// Holds the first 16 bits of the middle thresholds. A search starts at node 1, and goes from node
/// n to 2n + 1 if its bits are above the node's, and else to 2n. It leaves a draw unsettled if its
/// bits equal a node's, or if it ends at the first or last leaf.
struct SearchTree {
  static constexpr int shallow = 4, deep = 7;  // the two depths that there are

  /// Null without AVX-512, or if the law is so wide that many draws would stay unsettled.
  static std::unique_ptr<SearchTree> of(std::int64_t smallest,
                                        const std::vector<std::uint64_t>& thresholds);

  alignas(64) std::array<std::uint16_t, 1 << deep> nodes{};
  int depth = shallow;
  double base = 0;  // a draw is this plus the number of its leaf
};

using TreePair = std::array<const SearchTree*, 2>;

inline bool are_alike(TreePair trees) {
  return trees[0] != nullptr && trees[1] != nullptr && trees[0]->depth == trees[1]->depth;
}

// These are the three forms of `CountTables::look_up`.
std::size_t search_tree(const SearchTree& tree, const LeadingBits& bits, double* draws,
                        std::uint32_t* unsettled);
/// A cell takes the second tree if `tables` is positive there.
std::size_t search_trees(TreePair trees, const LeadingBits& bits, const double* tables,
                         double* draws, std::uint32_t* unsettled);
std::size_t search_trees(TreePair trees, const LeadingBits& bits, const Either& either,
                         std::uint32_t* unsettled);

}  // namespace credence

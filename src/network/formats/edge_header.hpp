// The header of a table of edges or neighbours, and what its headings mean.
#pragma once

#include "network/formats/edge_layout.hpp"

namespace credence {

using Records = std::span<const Record>;
using Words = std::initializer_list<std::string_view>;
using Ends = std::pair<std::size_t, std::size_t>;

/// Puts any title and header among the first `rows` into the layout, and returns the rows below.
Records find_header(Records rows, const InputFile& file, const FileOptions& options,
                    EdgeLayout& layout);

/// The columns called source and target, or the like. Single letters such as i and j should count
/// only in a row that is known to be a header.
std::optional<Ends> named_ends(const std::vector<std::string_view>& cells, bool by_letters);

/// Whether the rows start with whole numbers, each once, that stand before names or in quotes.
bool starts_with_row_numbers(Records rows, bool or_quoted);

/// Refuses a table whose first row could be a header or not.
[[noreturn]] void ask_for_header(const InputFile& file, const char* place);

/// A heading without its case, signs and endings like "id": "source", of "Source_Node_ID".
std::string role_of(std::string_view heading);
/// The "friend" of "Friend 2"; empty if the heading does not end in a number.
std::string numbered_stem(std::string_view heading);
/// The column that the value of `key` names or numbers.
std::size_t keyed_column(std::string_view key, const std::string& wanted,
                         const std::vector<std::string>& header, std::size_t width,
                         const InputFile& file);

}  // namespace credence

// Small helpers for reading and wording text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace credence {

/// With ASCII letters in lower case.
std::string lower(std::string_view text);

/// The candidate that `word` is most likely a misspelling of; empty if none is close.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// "1 agent", "12,000 agents".
std::string counted(std::uint64_t count, std::string_view noun);

/// "3.2 GB".
std::string format_bytes(double bytes);

/// "0.4s", "12m 5s", "3h 20m".
std::string format_duration(double seconds);

/// A CSV field that reads back as `text`, and that a spreadsheet does not take for a formula.
std::string csv_text(std::string_view text);

}  // namespace credence

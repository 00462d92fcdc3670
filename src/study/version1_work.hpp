// Which work of Credence 0.1.0, the one release with format version 1, this version would repeat
// bit for bit.
#pragma once

#include "store/old_result.hpp"
#include "study/study.hpp"

namespace credence {

/// What may give other numbers now in a condition that `old` has at the same index and with the
/// same keys. Empty if nothing can. It does not communicate.
std::string change_since_version_1(Study& study, std::size_t index, OldResult& old);

}  // namespace credence

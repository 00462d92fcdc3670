// The two ways in which a run fails for reasons outside Credence. Any other exception is a bug.
#pragma once

#include <stdexcept>

namespace credence {

/// The user's input is wrong (exit status 2). The message names the file and line or the key, and
/// says what would be right.
struct InputError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The input is fine but the job cannot go on, as on a full disk (exit status 1).
struct JobError : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace credence

#include "cli/commands.hpp"

namespace credence {
void infer_command(const InferArguments& /*arguments*/) {}
}  // namespace credence

#include "cli/commands.hpp"

namespace credence {
void network_command(const NetworkArguments& /*arguments*/) {}
}  // namespace credence

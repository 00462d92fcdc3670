#pragma once

namespace credence {

/// The whole command-line program. Call it from `main`, after adding your own rules and worlds.
int main(int argc, char** argv);

}  // namespace credence

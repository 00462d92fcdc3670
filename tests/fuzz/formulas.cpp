// Any text is either refused with a mark under it, or planned and run to the bits of a plain
// evaluation.
#include <credence/errors.hpp>
#include <cstdlib>

#include "../unit/formula_tools.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace credence::formula;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  Sandbox box(size % 2 == 0 ? Level::agent : Level::link);
  try {
    const Value value = box.read(text);
    if (!same_numbers(box.by_plan(value), box.plainly(value))) std::abort();
  } catch (const credence::InputError& error) {
    if (size <= longest_formula && !std::string_view(error.what()).ends_with('^')) std::abort();
  }
  return 0;
}

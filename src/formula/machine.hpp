// The interpreter: a machine whose one register holds up to sixteen vectors.
//
// An instruction combines that register with a column, so the cost of decoding it is spread over
// up to 128 numbers, and a chain such as 1 / (1 + x^2) never leaves the processor's registers.
// Columns are read where they lie, in *packs* of eight adjacent numbers.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace credence::formula {

/// What the machine can do, with x its register and a and b columns. NaN spreads through each.
enum class Op : std::uint8_t {
  // x = x OP a
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  at_most,  // 1 or 0, with the ties of `math::at_most`
  equal,
  power,
  // x = a OP x
  subtract_from,
  divide_into,
  at_least,
  // x = OP x
  abs,
  square,
  floor,
  sqrt,
  exp,
  log,
  select,  // x = a where x is not 0, and otherwise b
  load,    // x = a
  store,   // a = x
};

/// What a column has a number for.
enum class Space : std::uint8_t { item, listener, source, work, constant };

inline constexpr std::size_t pack_size = 8, packs_per_block = 16;
inline constexpr std::size_t block_size = pack_size * packs_per_block;

/// The items, agents or links, that one call of the machine works on. A pack holds eight adjacent
/// ones. Those of links have eight adjacent listeners, and eight adjacent sources.
class Packs {
 public:
  /// As many whole packs as `items` fill, in their order.
  void resize(std::size_t items);
  std::size_t size() const { return size_; }

  /// For each pack, its place in the columns of that space. A block more may be written.
  struct Places {
    std::uint32_t *items, *listeners, *sources;
    /// For `pool`, whose packs go listener by listener: 1 for a listener's last, and otherwise 0.
    std::uint32_t* ends;
  };
  /// Packs in any order. Call `finish` after filling in their places.
  Places rearrange(std::size_t items);
  void finish();

  const std::uint32_t* offsets(Space space) const { return offsets_[std::size_t(space)].data(); }
  const std::uint32_t* ends() const { return ends_.data(); }

 private:
  std::size_t size_ = 0;
  bool is_in_order_ = true;
  std::array<std::vector<std::uint32_t>, 3> offsets_;  // the last pack repeats, to fill its block
  std::vector<std::uint32_t> ends_;
};

struct Operand {
  double* data = nullptr;
  Space space = Space::item;
};

struct Instruction {
  Op op;
  std::uint32_t a = 0, b = 0;  // operands
};

void execute(std::span<const Instruction> code, const Operand* operands, const Packs& packs);

/// The mean of some values over each listener's links, which the result of some code weighs.
struct Pool {
  /// By link, they multiply the result, and a negative one leaves its link out. If they are null,
  /// all links have the one `weight`.
  double* weights = nullptr;
  double weight = 1;
  Operand values = {};
  /// By listener. One whose mean is its `own` value keeps that exactly, and has a gap of 0.
  const double* own = nullptr;
  double *means = nullptr, *gaps = nullptr;
};

/// Pools by what `code` leaves in the register, while the processor is still dividing the next.
/// Returns false if some result may be NaN, negative or above `limit`.
bool pool(std::span<const Instruction> code, const Operand* operands, const Packs& packs,
          const Pool& pool, double limit);

/// One operation on plain numbers, with the bits that `execute` gives.
double calculate(Op op, double x, double a = 0, double b = 0);

/// Whole powers up to this size are products, by repeated squaring.
inline constexpr int largest_product = 63;

}  // namespace credence::formula

#include "formula/machine.hpp"

#include <bit>
#include <cfloat>
#include <credence/math.hpp>

#include "formula/functions.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formula/machine.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::formula::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, pack_size>;
using Vector = hn::Vec<Tag>;
constexpr std::size_t lanes = hn::MaxLanes(Tag());
// Half of the processor's registers.
constexpr std::size_t vectors = lanes == pack_size ? 16 : 8, held = vectors * lanes;

// The offsets of a block's packs in a partial result, and in a constant.
constexpr std::array<std::uint32_t, packs_per_block> in_order{0,  8,  16, 24, 32, 40,  48,  56,
                                                              64, 72, 80, 88, 96, 104, 112, 120};
constexpr std::array<std::uint32_t, packs_per_block> same{};

HWY_INLINE Vector flag(hn::Mask<Tag> holds, Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), hn::Set(Tag(), not_a_number),
                        hn::IfThenElseZero(holds, hn::Set(Tag(), 1)));
}

// As `math::at_most`.
HWY_INLINE hn::Mask<Tag> within(Vector a, Vector b) {
  const Vector size = hn::Min(hn::Max(hn::Abs(a), hn::Abs(b)), hn::Set(Tag(), DBL_MAX));
  return hn::Le(a, hn::Add(b, hn::Mul(hn::Set(Tag(), math::tie), size)));
}

template <Op op>
HWY_INLINE Vector combine(Vector x, Vector a) {
  if constexpr (op == Op::load) return a;
  if constexpr (op == Op::add) return hn::Add(x, a);
  if constexpr (op == Op::subtract) return hn::Sub(x, a);
  if constexpr (op == Op::subtract_from) return hn::Sub(a, x);
  if constexpr (op == Op::multiply) return hn::Mul(x, a);
  if constexpr (op == Op::divide) return hn::Div(x, a);
  if constexpr (op == Op::divide_into) return hn::Div(a, x);
  // The processor's own minimum and maximum drop a NaN.
  if constexpr (op == Op::min) return hn::IfThenElse(hn::Or(hn::Lt(x, a), hn::IsNaN(x)), x, a);
  if constexpr (op == Op::max) return hn::IfThenElse(hn::Or(hn::Gt(x, a), hn::IsNaN(x)), x, a);
  if constexpr (op == Op::at_most) return flag(within(x, a), x, a);
  if constexpr (op == Op::at_least) return flag(within(a, x), x, a);
  if constexpr (op == Op::equal) return flag(hn::And(within(x, a), within(a, x)), x, a);
}

// The part of a column that the register lines up with.
struct Block {
  double* data;
  const std::uint32_t* offsets;

  static HWY_INLINE std::size_t offset(const std::uint32_t* offsets, std::size_t v) {
    return offsets[v * lanes / pack_size] + v * lanes % pack_size;
  }
  HWY_INLINE double* place(std::size_t v) const { return data + offset(offsets, v); }
  HWY_INLINE Vector operator[](std::size_t v) const { return hn::LoadU(Tag(), place(v)); }
};

// Every loop is unrolled, or the vectors would be kept in memory.
#define CREDENCE_EACH_VECTOR _Pragma("GCC unroll 16") for (std::size_t v = 0; v < vectors; ++v)

class Register {
 public:
  // An implicit one would not be compiled for the target.
  HWY_INLINE Register() {}

  template <Op op>
  HWY_INLINE void apply(Block a) {
    if (a.offsets == same.data()) {
      const Vector constant = a[0];
      CREDENCE_EACH_VECTOR x_[v] = combine<op>(x_[v], constant);
    } else {
      CREDENCE_EACH_VECTOR x_[v] = combine<op>(x_[v], a[v]);
    }
  }
  HWY_INLINE void clear() { CREDENCE_EACH_VECTOR x_[v] = hn::Zero(Tag()); }
  HWY_INLINE void abs() { CREDENCE_EACH_VECTOR x_[v] = hn::Abs(x_[v]); }
  HWY_INLINE void square() { CREDENCE_EACH_VECTOR x_[v] = hn::Mul(x_[v], x_[v]); }
  HWY_INLINE void store(Block a) const {
    CREDENCE_EACH_VECTOR hn::StoreU(x_[v], Tag(), a.place(v));
  }
  HWY_INLINE void select(Block a, Block b) {
    CREDENCE_EACH_VECTOR {
      const Vector chosen = hn::IfThenElse(hn::Eq(x_[v], hn::Zero(Tag())), b[v], a[v]);
      x_[v] = hn::IfThenElse(hn::IsNaN(x_[v]), x_[v], chosen);
    }
  }

  // Long functions are plain loops, which need the numbers in memory.
  HWY_INLINE void call(Op op, Block a) {
    alignas(64) double numbers[held], exponents[held];
    CREDENCE_EACH_VECTOR hn::Store(x_[v], Tag(), numbers + v * lanes);
    if (op == Op::power) {
      CREDENCE_EACH_VECTOR hn::Store(a[v], Tag(), exponents + v * lanes);
    }
    apply_function(op, numbers, exponents, held);
    CREDENCE_EACH_VECTOR x_[v] = hn::Load(Tag(), numbers + v * lanes);
  }

  template <class Taker>
  HWY_INLINE void hand_to(Taker& taker) const {
    CREDENCE_EACH_VECTOR taker.take(v, x_[v]);
  }

 private:
  Vector x_[vectors];
};

#undef CREDENCE_EACH_VECTOR

// What `execute` does with the register at the end of a block.
struct Discarding {
  HWY_INLINE void begin(const std::uint32_t* const*, const std::uint32_t*) {}
  HWY_INLINE void take(std::size_t, Vector) {}
};

// What `pool` does with it. A listener's links may go on in the next block.
template <bool has_weights>
class Adding {
 public:
  HWY_INLINE explicit Adding(const Pool& pool) : pool_(pool), largest_(hn::Zero(Bits())) {
    for (std::size_t k = 0; k < per_pack; ++k) total_[k] = sum_[k] = hn::Zero(Tag());
  }

  HWY_INLINE void begin(const std::uint32_t* const* offsets, const std::uint32_t* ends) {
    listeners_ = offsets[std::size_t(Space::listener)];
    weights_ = {pool_.weights, offsets[std::size_t(Space::item)]};
    values_ = {pool_.values.data, offsets[std::size_t(pool_.values.space)]};
    ends_ = ends;
  }

  HWY_INLINE void take(std::size_t v, Vector x) {
    const Vector weight = has_weights ? weights_[v] : hn::Set(Tag(), pool_.weight);
    const Vector zero = hn::Zero(Tag());
    if constexpr (has_weights) x = hn::IfThenZeroElse(hn::Lt(weight, zero), x);
    largest_ = hn::Max(largest_, hn::BitCast(Bits(), x));
    const Vector product = hn::Mul(weight, x);
    Vector &total = total_[v % per_pack], &sum = sum_[v % per_pack];
    total = hn::Add(total, product);
    sum = hn::Add(sum, hn::Mul(product, values_[v]));
    if (HWY_LIKELY(ends_[v / per_pack] == 0)) return;
    const std::size_t listener = Block::offset(listeners_, v);
    // This is exactly 0 for one who hears only itself, or nothing.
    const Vector own = hn::LoadU(Tag(), pool_.own + listener);
    const Vector gap = hn::Abs(hn::Sub(sum, hn::Mul(total, own)));
    hn::StoreU(gap, Tag(), pool_.gaps + listener);
    hn::StoreU(hn::IfThenElse(hn::Eq(gap, zero), own, hn::Div(sum, total)), Tag(),
               pool_.means + listener);
    total = sum = zero;
  }

  // As whole numbers, the bits of negative numbers and of NaN lie above those of any limit.
  HWY_INLINE bool stayed_within(double limit) const {
    return hn::AllFalse(Bits(),
                        hn::Gt(largest_, hn::Set(Bits(), std::bit_cast<std::uint64_t>(limit))));
  }

 private:
  using Bits = hn::RebindToUnsigned<Tag>;
  static constexpr std::size_t per_pack = pack_size / lanes;

  const Pool pool_;
  Block weights_{}, values_{};
  const std::uint32_t *listeners_ = nullptr, *ends_ = nullptr;
  Vector total_[per_pack], sum_[per_pack];
  hn::Vec<Bits> largest_;
};

template <class Taker>
HWY_INLINE void run_blocks(std::span<const Instruction> code, const Operand* operands,
                           const Packs& packs, Taker& taker) {
  Register x;
  x.clear();
  for (std::size_t pack = 0, end = packs.size(); pack < end; pack += held / pack_size) {
    const std::uint32_t* const offsets[]{
        packs.offsets(Space::item) + pack, packs.offsets(Space::listener) + pack,
        packs.offsets(Space::source) + pack, in_order.data(), same.data()};
    const auto block = [&](std::uint32_t operand) {
      return Block{operands[operand].data, offsets[std::size_t(operands[operand].space)]};
    };
    for (const auto& [op, first, second] : code) {
      const Block a = block(first);
      // clang-format off
      switch (op) {
        case Op::load: x.apply<Op::load>(a); break;
        case Op::add: x.apply<Op::add>(a); break;
        case Op::subtract: x.apply<Op::subtract>(a); break;
        case Op::subtract_from: x.apply<Op::subtract_from>(a); break;
        case Op::multiply: x.apply<Op::multiply>(a); break;
        case Op::divide: x.apply<Op::divide>(a); break;
        case Op::divide_into: x.apply<Op::divide_into>(a); break;
        case Op::min: x.apply<Op::min>(a); break;
        case Op::max: x.apply<Op::max>(a); break;
        case Op::at_most: x.apply<Op::at_most>(a); break;
        case Op::at_least: x.apply<Op::at_least>(a); break;
        case Op::equal: x.apply<Op::equal>(a); break;
        case Op::abs: x.abs(); break;
        case Op::square: x.square(); break;
        case Op::select: x.select(a, block(second)); break;
        case Op::store: x.store(a); break;
        default: x.call(op, a);
      }
      // clang-format on
    }
    taker.begin(offsets, packs.ends() + pack);
    x.hand_to(taker);
  }
}

void run(std::span<const Instruction> code, const Operand* operands, const Packs& packs) {
  Discarding taker;
  run_blocks(code, operands, packs, taker);
}

template <bool has_weights>
HWY_NOINLINE bool run_adding(std::span<const Instruction> code, const Operand* operands,
                             const Packs& packs, const Pool& pool, double limit) {
  Adding<has_weights> taker(pool);
  run_blocks(code, operands, packs, taker);
  return taker.stayed_within(limit);
}

bool run_pool(std::span<const Instruction> code, const Operand* operands, const Packs& packs,
              const Pool& pool, double limit) {
  return pool.weights ? run_adding<true>(code, operands, packs, pool, limit)
                      : run_adding<false>(code, operands, packs, pool, limit);
}

}  // namespace credence::formula::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence::formula {
namespace {

HWY_EXPORT(run);
HWY_EXPORT(run_pool);

}  // namespace

void Packs::resize(std::size_t items) {
  if (items / pack_size == size_ && is_in_order_) return;
  std::uint32_t* places = rearrange(items).items;
  for (std::size_t pack = 0; pack < size_; ++pack) places[pack] = pack * pack_size;
  is_in_order_ = true;
  finish();
}

Packs::Places Packs::rearrange(std::size_t items) {
  size_ = items / pack_size;
  is_in_order_ = false;
  for (auto& offsets : offsets_) offsets.resize(std::max(offsets.size(), size_ + packs_per_block));
  ends_.assign(size_ + packs_per_block, 0);
  return {offsets_[0].data(), offsets_[1].data(), offsets_[2].data(), ends_.data()};
}

void Packs::finish() {
  if (size_ == 0) return;
  for (auto& offsets : offsets_) std::fill_n(&offsets[size_], packs_per_block, offsets[size_ - 1]);
}

void execute(std::span<const Instruction> code, const Operand* operands, const Packs& packs) {
  HWY_DYNAMIC_DISPATCH(run)(code, operands, packs);
}

bool pool(std::span<const Instruction> code, const Operand* operands, const Packs& packs,
          const Pool& pool, double limit) {
  return HWY_DYNAMIC_DISPATCH(run_pool)(code, operands, packs, pool, limit);
}

double calculate(Op op, double x, double a, double b) {
  std::array<std::array<double, pack_size>, 3> columns{{{x}, {a}, {b}}};
  const Operand operands[]{{columns[0].data()}, {columns[1].data()}, {columns[2].data()}};
  const Instruction code[]{{Op::load, 0}, {op, 1, 2}, {Op::store, 0}};
  Packs one;
  one.resize(pack_size);
  execute(code, operands, one);
  return columns[0][0];
}

}  // namespace credence::formula
#endif

// SPDX-License-Identifier: BSD-3-Clause
// The instructions that need nothing but a thread's own registers.
#include <cmath>

#include "warp.hpp"

namespace ptx {
namespace {

using Wide = __int128;  // It holds every value of both u64 and s64.

/// Sets the first operand to a function of the bits of up to three others.
template <typename Function>
Action lanewise(const Instruction& in, Function function) {
  const auto source = [&](std::size_t at) { return in[std::min(at, in.operands.size() - 1)]; };
  return [function, d = in[0], a = source(1), b = source(2), c = source(3)](Warp& warp,
                                                                            LaneMask mask) {
    Lanes* registers = warp.registers.data();
    for_each_lane(mask, [&](int lane) {
      registers[d][lane] = function(registers[a][lane], registers[b][lane], registers[c][lane]);
    });
  };
}

Wide integer_in(Word bits, Type type) {
  const Word whole = extended(bits, type);
  return type.kind == 's' ? Wide{static_cast<std::int64_t>(whole)} : Wide{whole};
}

double number_in(Word bits, Type type) {
  return type.bits == 32 ? real_in<float>(bits) : real_in<double>(bits);
}

/// `mul` and `mad`, which keep the low half of the product, the high half or both.
Action product(const Instruction& in, Type type) {
  const int shift = in.has("hi") ? type.bits : 0;
  const bool adds = in.opcode == "mad";
  return lanewise(in, [=](Word a, Word b, Word c) {
    const auto whole = static_cast<unsigned __int128>(integer_in(a, type)) * integer_in(b, type);
    return static_cast<Word>(whole >> shift) + (adds ? c : 0);
  });
}

Action bitwise(const Instruction& in, Type type) {
  const std::string& op = in.opcode;
  // A shift by more than the width clears the register, or fills it with its sign.
  const auto distance = [](Word b) { return std::min<std::uint32_t>(b, 64); };
  if (op == "and") {
    return lanewise(in, [](Word a, Word b, Word) { return a & b; });
  }
  if (op == "or") {
    return lanewise(in, [](Word a, Word b, Word) { return a | b; });
  }
  if (op == "xor") {
    return lanewise(in, [](Word a, Word b, Word) { return a ^ b; });
  }
  if (op == "not") {
    return lanewise(in, [](Word a, Word, Word) { return ~a; });
  }
  if (op == "shl") {
    return lanewise(in, [=](Word a, Word b, Word) { return Wide{a} << distance(b); });
  }
  if (op == "shr") {
    return lanewise(in, [=](Word a, Word b, Word) { return integer_in(a, type) >> distance(b); });
  }
  if (op == "shf" && in.has("wrap")) {
    return lanewise(in, [left = in.has("l")](Word low, Word high, Word by) {
      const Word both = high << 32 | static_cast<std::uint32_t>(low);
      return left ? both << (by & 31) >> 32 : both >> (by & 31);
    });
  }
  if (op == "bfe") {
    return lanewise(in, [=](Word a, Word start, Word length) {
      return extended(integer_in(a, type) >> distance(start),
                      {type.kind, static_cast<int>(length)});
    });
  }
  if (op == "popc") {
    return lanewise(in, [=](Word a, Word, Word) { return std::popcount(extended(a, type)); });
  }
  if (op == "clz") {
    return lanewise(
        in, [=](Word a, Word, Word) { return type.bits - std::bit_width(extended(a, type)); });
  }
  return {};
}

Action integer_arithmetic(const Instruction& in, Type type) {
  const std::string& op = in.opcode;
  const auto of_values = [&](auto function) {
    return lanewise(in, [=](Word a, Word b, Word) {
      return function(integer_in(a, type), integer_in(b, type));
    });
  };
  if (op == "add" && !in.has("sat")) {
    return lanewise(in, [](Word a, Word b, Word) { return a + b; });
  }
  if (op == "sub" && !in.has("sat")) {
    return lanewise(in, [](Word a, Word b, Word) { return a - b; });
  }
  if (op == "neg") {
    return lanewise(in, [](Word a, Word, Word) { return -a; });
  }
  if (op == "mul" || op == "mad") {
    return product(in, type);
  }
  if (op == "div" || op == "rem") {
    return of_values([quotient = op == "div"](Wide a, Wide b) {
      if (b == 0) {
        throw Fault("a division by zero");
      }
      return quotient ? a / b : a % b;
    });
  }
  if (op == "min" || op == "max") {
    return of_values([least = op == "min"](Wide a, Wide b) { return (a < b) == least ? a : b; });
  }
  if (op == "abs") {
    return of_values([](Wide a, Wide) { return a < 0 ? -a : a; });
  }
  return bitwise(in, type);
}

/// An instruction that is `.approx` gets the correctly rounded result.
template <typename Real>
Action real_arithmetic(const Instruction& in) {
  static const std::map<std::string, Real (*)(Real, Real, Real)> functions{
      {"add", [](Real a, Real b, Real) { return a + b; }},
      {"sub", [](Real a, Real b, Real) { return a - b; }},
      {"mul", [](Real a, Real b, Real) { return a * b; }},
      {"div", [](Real a, Real b, Real) { return a / b; }},
      {"fma", [](Real a, Real b, Real c) { return std::fma(a, b, c); }},
      {"min", [](Real a, Real b, Real) { return std::fmin(a, b); }},
      {"max", [](Real a, Real b, Real) { return std::fmax(a, b); }},
      {"neg", [](Real a, Real, Real) { return -a; }},
      {"abs", [](Real a, Real, Real) { return std::abs(a); }},
      {"rcp", [](Real a, Real, Real) { return 1 / a; }},
      {"sqrt", [](Real a, Real, Real) { return std::sqrt(a); }},
      {"rsqrt", [](Real a, Real, Real) { return 1 / std::sqrt(a); }}};
  if (!functions.contains(in.opcode) || in.has("rz") || in.has("rm") || in.has("rp")) {
    return {};
  }
  return lanewise(in, [function = functions.at(in.opcode)](Word a, Word b, Word c) {
    return bits_of(function(real_in<Real>(a), real_in<Real>(b), real_in<Real>(c)));
  });
}

Action comparison(const Instruction& in, Type type) {
  constexpr int less = 1;
  constexpr int equal = 2;
  constexpr int greater = 4;
  constexpr int unordered = 8;
  static const std::map<std::string, int> outcomes{
      {"lt", less},       {"le", less | equal},
      {"eq", equal},      {"ne", less | greater},
      {"gt", greater},    {"ge", greater | equal},
      {"nan", unordered}, {"num", less | equal | greater}};
  // A relation that ends in u also holds if an operand is a NaN.
  const std::string& name = in.modifiers.front();
  const int accepted =
      name.ends_with('u') ? outcomes.at(name.substr(0, 2)) | unordered : outcomes.at(name);
  const auto holds = [accepted](auto a, auto b) {
    const int outcome = (a < b ? less : 0) | (a == b ? equal : 0) | (a > b ? greater : 0);
    return ((outcome != 0 ? outcome : unordered) & accepted) != 0;
  };
  return lanewise(in, [=](Word a, Word b, Word) {
    return type.kind == 'f' ? holds(number_in(a, type), number_in(b, type))
                            : holds(integer_in(a, type), integer_in(b, type));
  });
}

Action conversion(const Instruction& in, Type to, Type from) {
  if (to.kind != 'f' && from.kind != 'f') {
    return lanewise(in, [=](Word a, Word, Word) { return extended(extended(a, from), to); });
  }
  static const std::map<std::string, double (*)(double)> roundings{
      {"rni", std::nearbyint}, {"rzi", std::trunc}, {"rmi", std::floor}, {"rpi", std::ceil}};
  const auto rounding = roundings.find(in.modifiers.front());
  const auto round = rounding != roundings.end() ? rounding->second : [](double x) { return x; };
  return lanewise(in, [=](Word a, Word, Word) -> Word {
    const long double value = from.kind == 'f' ? round(number_in(a, from))
                                               : static_cast<long double>(integer_in(a, from));
    if (to.kind == 'f') {
      return to.bits == 32 ? bits_of(static_cast<float>(value))
                           : bits_of(static_cast<double>(value));
    }
    const long double end = std::ldexp(1.0L, to.bits - (to.kind == 's' ? 1 : 0));
    const long double least = to.kind == 's' ? -end : 0;
    return std::isnan(value) ? 0 : static_cast<Wide>(std::fmin(std::fmax(value, least), end - 1));
  });
}

/// A `mov` with a vector on one side packs its elements into a register, or unpacks them.
Action move(const Instruction& in, Type type) {
  const std::vector<Register>& targets = in.operands[0].registers;
  const std::vector<Register>& sources = in.operands[1].registers;
  if (targets.size() == sources.size()) {
    return lanewise(in, [](Word a, Word, Word) { return a; });
  }
  const int width = type.bits / static_cast<int>(std::max(targets.size(), sources.size()));
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](int lane) {
      Word packed = 0;
      for (std::size_t part = 0; part < sources.size(); ++part) {
        const Word bits = warp.registers[sources[part]][lane];
        packed |= (sources.size() > 1 ? extended(bits, {'b', width}) : bits) << (part * width);
      }
      for (std::size_t part = 0; part < targets.size(); ++part) {
        warp.registers[targets[part]][lane] = packed >> (part * width);
      }
    });
  };
}

}  // namespace

Action arithmetic_action(const Instruction& in) {
  const std::string& op = in.opcode;
  if (in.types.empty() || in.has("f16")) {
    return {};
  }
  const Type type = in.types.front();
  if (op == "mov" || op == "cvta") {  // An address means the same in every space here.
    return move(in, type);
  }
  if (op == "selp") {
    return lanewise(in, [](Word a, Word b, Word c) { return (c & 1) != 0 ? a : b; });
  }
  if (op == "setp") {
    return comparison(in, type);
  }
  if (op == "cvt") {
    return conversion(in, type, in.types.back());
  }
  if (type.kind != 'f') {
    return integer_arithmetic(in, type);
  }
  return type.bits == 32 ? real_arithmetic<float>(in) : real_arithmetic<double>(in);
}

}  // namespace ptx

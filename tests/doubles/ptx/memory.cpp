// SPDX-License-Identifier: BSD-3-Clause
// Loads, stores and atomics, with the checks of bounds and alignment.
#include <cstring>

#include "warp.hpp"

namespace ptx {
namespace {

/// What one instruction reads or writes in each lane.
struct Access {
  Register base;
  std::int64_t offset;
  std::size_t bytes;
  Space space;
  bool is_generic;  ///< Whether the instruction names no space, so that any will do.

  std::uint8_t* locate(const Warp& warp, int lane) const {
    const std::uint64_t address = warp.registers[base][lane] + offset;
    // An address just before a region belongs to that region, and not to the end of the last.
    const std::size_t index = ((address + address_of(0) / 2) >> offset_bits) - 1;
    if (index >= warp.memory->regions.size()) {
      throw Fault("an address that points into nothing");
    }
    const Region& region = warp.memory->regions[index];
    const std::size_t size =
        region.space == Space::local ? region.bytes_per_thread : region.bytes.size();
    const std::uint64_t start = address - address_of(index);
    if (start > size || start + bytes > size) {
      throw Fault("out of bounds: byte " + std::to_string(static_cast<std::int64_t>(start)) +
                  " of " + region.name + ", which has " + std::to_string(size));
    }
    if ((start & (bytes - 1)) != 0) {
      throw Fault("misaligned: byte " + std::to_string(start) + " of " + region.name);
    }
    if (!is_generic && region.space != space) {
      throw Fault(region.name + " is in another state space");
    }
    return &region.bytes[start + (warp.first_thread + lane) * region.bytes_per_thread];
  }
};

Access access_of(const Instruction& in, const Operand& address, std::size_t elements) {
  Access access{address.registers.front(), address.offset, elements * in.types.back().bytes(),
                Space::global, true};
  for (const auto& [name, space] : {std::pair("global", Space::global),
                                    {"const", Space::constant},
                                    {"shared", Space::shared},
                                    {"local", Space::local},
                                    {"param", Space::parameter}}) {
    if (in.has(name)) {
      access.space = space;
      access.is_generic = false;
    }
  }
  return access;
}

/// Threads run one after the other here, so a race would not show in the results.
void note_shared_use(const Access& access, const Warp& warp, int lane, std::size_t element_bytes,
                     bool loads) {
  const std::uint64_t address = warp.registers[access.base][lane] + access.offset;
  const std::size_t index = (address >> offset_bits) - 1;
  const Region& region = warp.memory->regions[index];
  const auto thread = static_cast<std::int16_t>(warp.first_thread + lane);
  const auto is_another = [&](std::int16_t user) {
    return user != Users::nobody && user != thread;
  };
  for (std::size_t at = 0; at < access.bytes && !region.users.empty(); at += element_bytes) {
    Users& users = region.users[address - address_of(index) + at];
    if (is_another(users.writer) || (!loads && is_another(users.reader))) {
      throw Fault("a race: two threads use an element of " + region.name + " between barriers");
    }
    (loads ? users.reader : users.writer) = is_another(users.reader) ? Users::several : thread;
  }
}

/// The element's type is a template parameter, since loads and stores are most of the run time.
template <typename Element>
Action transfer(const Instruction& in) {
  const bool loads = in.opcode == "ld";
  const std::vector<Register> values = in.operands[loads ? 0 : 1].registers;
  const Access access = access_of(in, in.operands[loads ? 1 : 0], values.size());
  return [=, type = in.types.back()](Warp& warp, LaneMask mask) {
    if (loads && access.space == Space::global && warp.memory->on_global_load) {
      warp.memory->on_global_load(access.locate(warp, std::countr_zero(mask)));
    }
    for_each_lane(mask, [&](int lane) {
      std::uint8_t* place = access.locate(warp, lane);
      if (access.is_generic || access.space == Space::shared) {
        note_shared_use(access, warp, lane, sizeof(Element), loads);
      }
      for (const Register value : values) {
        std::uint64_t& bits = warp.registers[value][lane];
        if (Element element = 0; loads) {
          std::memcpy(&element, place, sizeof element);
          bits = extended(element, type);
        } else {
          std::memcpy(place, &bits, sizeof element);
        }
        place += sizeof(Element);
      }
    });
  };
}

/// Only one launch runs at a time, so a plain update is atomic.
Action atomic(const Instruction& in) {
  static const std::map<std::string, Word (*)(Word, Word, Word)> updates{
      {"add", [](Word old, Word b, Word) { return old + b; }},
      {"and", [](Word old, Word b, Word) { return old & b; }},
      {"or", [](Word old, Word b, Word) { return old | b; }},
      {"exch", [](Word, Word b, Word) { return b; }},
      {"cas", [](Word old, Word b, Word c) { return old == b ? c : old; }}};
  const auto update = updates.find(in.modifiers.at(in.modifiers.size() - 2));
  const Type type = in.types.back();
  if (update == updates.end() || type.kind == 'f') {
    return {};
  }
  return [=, access = access_of(in, in.operands[1], 1), d = in[0], b = in[2],
          c = in[in.operands.size() - 1]](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](int lane) {
      std::uint8_t* place = access.locate(warp, lane);
      Word old = 0;
      std::memcpy(&old, place, access.bytes);
      const Word next = update->second(extended(old, type), extended(warp.registers[b][lane], type),
                                       warp.registers[c][lane]);
      std::memcpy(place, &next, access.bytes);
      warp.registers[d][lane] = old;
    });
  };
}

}  // namespace

Action memory_action(const Instruction& in) {
  if (in.opcode == "atom") {
    return atomic(in);
  }
  if (in.opcode == "membar") {
    return [](Warp& /*warp*/, LaneMask /*mask*/) {};
  }
  if (in.opcode != "ld" && in.opcode != "st") {
    return {};
  }
  switch (in.types.back().bits) {
    case 8:
      return transfer<std::uint8_t>(in);
    case 16:
      return transfer<std::uint16_t>(in);
    case 32:
      return transfer<std::uint32_t>(in);
    default:
      return transfer<std::uint64_t>(in);
  }
}

}  // namespace ptx

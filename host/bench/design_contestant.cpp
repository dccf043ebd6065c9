// SPDX-License-Identifier: BSD-3-Clause
#include "bench/design_contestant.hpp"

#include <set>

#include "support/memory.hpp"

namespace clsweep {
namespace {

std::set<std::string> names_used_by(const Design& design) {
  std::set<std::string> names;
  for (const Step& step : design.steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) {
      names.insert(launch->arguments.begin(), launch->arguments.end());
    } else {
      names.insert(std::get<ZeroFill>(step).buffer);
    }
  }
  return names;
}

Arrays contents_of(const ValueSet& values, const Layout& layout, Arrays reordered) {
  reordered.insert(layout.tables.begin(), layout.tables.end());
  reordered.insert(values.operands.begin(), values.operands.end());
  return reordered;
}

}  // namespace

DesignContestant::DesignContestant(const Session& session, const Design& design,
                                   const cl::Program& program, const Case& problem,
                                   const LaidOutCase& laid_out, Shared* shared)
    : session_(session),
      problem_(problem),
      shared_(shared),
      contents_{{ValueKind::real, contents_of(problem.real, laid_out.layout, laid_out.real)},
                {ValueKind::exact, contents_of(problem.exact, laid_out.layout, laid_out.exact)}} {
  Integers names = laid_out.layout.dimensions;
  names.merge(names_for(design, problem.dimensions, session.info()));
  allocate_buffers(design, laid_out.layout, names);
  DeviceArrays arrays;
  for (const auto& [name, buffer] : buffers_) {
    arrays[name] = {buffer.buffer(), buffer.bytes()};
  }
  launcher_ =
      std::make_unique<Launcher>(session, design, program, std::move(names), std::move(arrays));
}

void DesignContestant::allocate_buffers(const Design& design, const Layout& layout,
                                        const Integers& names) {
  std::map<std::string, std::pair<ElementType, std::size_t>> wanted;
  for (const auto& [name, output] : problem_.real.outputs) {
    wanted[name] = {problem_.precision, output.values.size()};
  }
  for (const Arrays* arrays : {&problem_.real.operands, &layout.tables}) {
    for (const auto& [name, array] : *arrays) {
      wanted[name] = {array.type(), array.size()};
    }
  }
  for (const auto& [name, reordering] : layout.reorderings) {
    wanted[name] = {wanted.at(reordering.operand).first, reordering.positions.size()};
  }
  for (const Scratch& scratch : design.scratch) {
    if (!wanted.try_emplace(scratch.name, scratch.type, evaluate_within(scratch.count, names, 0))
             .second) {
      refuse("the scratch buffer {} has the name of another buffer", scratch.name);
    }
  }
  const std::set<std::string> used = names_used_by(design);
  std::erase_if(wanted, [&](const auto& entry) {
    return !used.contains(entry.first) && !problem_.real.outputs.contains(entry.first);
  });

  for (const auto& [name, elements] : wanted) {
    bytes_ += size_of(elements.first) * elements.second;
  }
  if (const std::uint64_t available = session_.available_bytes(); bytes_ > available) {
    throw Unsupported(fmt::format("the buffers take {}, and the device has {}",
                                  format_bytes(bytes_), format_bytes(available)));
  }
  if (shared_ != nullptr && !has_room_for_copies()) {
    shared_->copies.clear();
  }
  for (const auto& [name, elements] : wanted) {
    buffers_.try_emplace(name, session_, name, elements.first, elements.second);
    buffer_sizes_[name] = {{"type", name_of(elements.first)}, {"count", elements.second}};
  }
}

/// They hold both value sets, and may take a quarter of the memory.
bool DesignContestant::has_room_for_copies() const {
  return shared_ != nullptr &&
         shared_->copies.bytes() + 2 * bytes_ <= session_.available_bytes() / 4;
}

void DesignContestant::load(ValueKind kind) {
  const Arrays& contents = contents_.at(kind);
  const bool through_copies = has_room_for_copies();
  for (const auto& [name, buffer] : buffers_) {
    if (!contents.contains(name)) {
      buffer.poison();
      continue;
    }
    const Array& array = contents.at(name);
    const bool is_there = loaded_ && !problem_.real.outputs.contains(name) &&
                          contents_[*loaded_].contains(name) &&
                          same_memory(array, contents_[*loaded_].at(name));
    if (!is_there && through_copies && buffer.bytes() > 0) {
      buffer.copy(shared_->copies.of(array));
    } else if (!is_there) {
      buffer.write(array);
    }
  }
  loaded_ = kind;
}

void DesignContestant::restore() {
  const Arrays& contents = contents_.at(loaded_.value_or(ValueKind::real));
  for (const auto& [name, output] : problem_.real.outputs) {
    if (contents.contains(name)) {
      buffers_.at(name).rewrite(contents.at(name));
    }
  }
}

std::optional<double> DesignContestant::apply(bool gated) {
  if (gated && shared_ != nullptr) {
    return shared_->gate.time_ms(std::bind_front(&Launcher::submit, launcher_.get()));
  }
  return span_ms(launcher_->submit({}));
}

std::optional<std::string> DesignContestant::overrun_buffer() const {
  for (const auto& [name, buffer] : buffers_) {
    if (!buffer.guard_is_intact()) {
      return name;
    }
  }
  return std::nullopt;
}

}  // namespace clsweep

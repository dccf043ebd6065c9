// SPDX-License-Identifier: BSD-3-Clause
#include "bench/design_contestant.hpp"

#include <set>

#include "bench/sampler.hpp"
#include "runtime/device_image.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

/// A contestant's image. It has no guard zone, since OpenCL gives an image no room behind it.
class ImageBuffer : public Buffer {
 public:
  ImageBuffer(DeviceImage image, ElementType type, std::size_t count)
      : image_(std::move(image)), in_host_(type, count) {}

  void poison() override {
    in_host_.poison();
    image_.write(in_host_.memory().get());
  }

  void write(const Array& elements) override { image_.write(elements.bytes().data()); }

  Array read() const override {
    image_.read(in_host_.memory().get());
    return in_host_.read();
  }

  void* handle() const override { return image_.memory()(); }

 private:
  DeviceImage image_;
  HostBuffer in_host_;
};

std::set<std::string> names_used_by(const Design& design) {
  std::set<std::string> names;
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    std::ranges::transform(launch->arguments, std::inserter(names, names.end()), &Argument::text);
  }
  for (const ZeroFill* fill : all_of_kind<ZeroFill>(design.steps)) {
    names.insert(fill->buffer);
  }
  for (const Repeat* repeat : all_of_kind<Repeat>(design.steps)) {
    names.insert(repeat->flag);
    names.insert(repeat->swapped.begin(), repeat->swapped.end());
  }
  return names;
}

/// The element type and the number of elements of each buffer, by the buffer's name.
using WantedBuffers = std::map<std::string, std::pair<ElementType, std::size_t>>;

/// Lists the outputs, and the operands, layout arrays and scratch buffers that the steps name.
WantedBuffers buffers_wanted_by(const Design& design, const Case& test_case, const Arrays& contents,
                                const Scope& names) {
  const auto& outputs = test_case.real.outputs;
  WantedBuffers wanted;
  for (const auto& [name, output] : outputs) {
    wanted[name] = {test_case.type_of_buffer(name).value_or(test_case.precision),
                    output.values.size()};
  }
  for (const auto& [name, array] : contents) {
    wanted[name] = {array.type(), array.size()};
  }
  for (const Scratch& scratch : design.scratch) {
    if (!wanted.try_emplace(scratch.name, scratch.type, evaluate_within(scratch.count, names, 0))
             .second) {
      refuse("the scratch buffer {} has the name of another buffer", scratch.name);
    }
  }
  for (const Repeat* repeat : all_of_kind<Repeat>(design.steps)) {
    const std::vector<std::string>& pair = repeat->swapped;
    if (!pair.empty() && wanted.contains(pair[0]) && wanted.contains(pair[1]) &&
        wanted[pair[0]].first != wanted[pair[1]].first) {
      refuse("swap: found {} of {} and {} of {}, expected one type", pair[0],
             name_of(wanted[pair[0]].first), pair[1], name_of(wanted[pair[1]].first));
    }
  }
  const std::set<std::string> used = names_used_by(design);
  std::erase_if(wanted, [&](const auto& entry) {
    return test_case.scalars.contains(entry.first) ||
           (!used.contains(entry.first) && !outputs.contains(entry.first));
  });
  return wanted;
}

}  // namespace

DesignContestant::DesignContestant(const Session& session, Design design, Programs programs,
                                   const Case& test_case, LaidOutCase laid_out, Shared* shared)
    : Contestant(test_case),
      session_(session),
      design_(std::move(design)),
      programs_(std::move(programs)),
      shared_(shared),
      laid_out_(std::move(laid_out)) {
  noted_usage() = laid_out_.usage;
  bindings_.names.insert(laid_out_.dimensions.begin(), laid_out_.dimensions.end());
  bindings_.names.merge(names_for(design_, test_case.dimensions, session.info()));
  for (const std::string& name : test_case.scalars) {
    bindings_.scalars[name] = test_case.real.operands.at(name);
  }
  bindings_.arrays = allocate_buffers(bindings_.all_names());
  bind(ValueKind::real);
  noted_usage().calling_thread = session.crew() != nullptr;
}

void DesignContestant::bind(ValueKind kind) {
  for (const std::string& name : test_case().scalars) {
    bindings_.scalars[name] = test_case().values(kind).operands.at(name);
  }
  launcher_ = std::make_unique<Launcher>(session_, design_, programs_, bindings_);
}

/// Each value set has scalars of its own.
void DesignContestant::prepare() {
  if (!test_case().scalars.empty()) {
    bind(loaded());
  }
}

std::optional<std::string> DesignContestant::fault_of_overwriting() {
  if (!design_.can_overwrite()) {
    return std::nullopt;
  }
  const ValueSet& values = test_case().values(loaded());
  const auto apply_with = [&](bool overwrite) {
    restore();
    for (const auto& [name, expectation] : values.outputs) {
      if (overwrite) {
        buffer(name).poison();
      } else if (const Array* start = values.start_of(name)) {
        buffer(name).write(array_of_zeros(start->type(), start->size()));
      }
    }
    bindings_.names[overwrite_flag] = std::int64_t{overwrite};
    bind(loaded());
    apply(false);
  };
  apply_with(true);
  std::map<std::string, Array> overwritten;
  for (const auto& [name, expectation] : values.outputs) {
    overwritten[name] = flat_copy_of(read(name));
  }
  apply_with(false);
  for (const auto& [name, expectation] : values.outputs) {
    const Array added = read(name);
    Expectation expected = expectation;
    const bool is_plain_integer = is_integer(added.type()) && expectation.fields.empty();
    expected.expect(is_plain_integer ? added : as_doubles(added, expectation.fields));
    if (const auto fault = compare(name, overwritten[name], expected).fault) {
      return fmt::format("with {} = 1, {}", overwrite_flag, *fault);
    }
  }
  return std::nullopt;
}

Usage DesignContestant::usage() const {
  Usage usage = Contestant::usage();
  usage.launch["steps"] = launcher_->steps();
  for (const auto& [name, scalar] : bindings_.scalars) {
    if (scalar.size() > 1) {
      usage.launch["by_value"][name] = scalar.size();
    }
  }
  if (!test_case().structs.empty()) {
    usage.launch["structs"] = test_case().structs;
  }
  usage.launches = launcher_->steps_with_work();
  usage.gate_gap_ms = least_gap_ms_;
  return usage;
}

std::set<std::string> DesignContestant::possible_holders_of(const std::string& output) const {
  std::set<std::string> holders{output};
  for (const Repeat* repeat : all_of_kind<Repeat>(design_.steps)) {
    if (std::ranges::count(repeat->swapped, output) > 0) {
      holders.insert(repeat->swapped.begin(), repeat->swapped.end());
    }
  }
  return holders;
}

Arrays DesignContestant::contents_of(ValueKind kind) const {
  Arrays contents = laid_out_.arrays.at(kind);
  contents.merge(Contestant::contents_of(kind));
  return contents;
}

DeviceArrays DesignContestant::allocate_buffers(const Scope& names) {
  const auto& outputs = test_case().real.outputs;
  const Arrays contents = contents_of(ValueKind::real);
  const WantedBuffers wanted = buffers_wanted_by(design_, test_case(), contents, names);

  std::uint64_t total = 0;
  for (const auto& [name, elements] : wanted) {
    total += size_of(elements.first) * elements.second;
  }
  const std::uint64_t available = session_.available_bytes();
  if (total > available) {
    throw Unsupported(fmt::format("the buffers take {}, and the device has {}", format_bytes(total),
                                  format_bytes(available)));
  }
  // The copies hold all three value sets, and may take a quarter of the memory.
  DeviceCopies* copies = shared_ != nullptr ? &shared_->copies : nullptr;
  if (copies != nullptr && copies->bytes() + 3 * total > available / 4) {
    copies->clear();
    copies = 3 * total > available / 4 ? nullptr : copies;
  }

  DeviceArrays arrays;
  std::uint64_t data_bytes = 0;
  std::uint64_t moved_bytes = 0;
  std::uint64_t written_bytes = 0;
  for (const auto& [name, elements] : wanted) {
    const auto [type, count] = elements;
    const std::size_t bytes = count * size_of(type);
    noted_usage().launch["buffers"][name] = {{"type", name_of(type)}, {"count", count}};
    if (const auto use = design_.images.find(name); use != design_.images.end()) {
      const DeviceImage image(session_, name, use->second, names, type, count);
      arrays[name] = {{}, bytes, image.memory()};
      noted_usage().launch["buffers"][name]["image"] = image.description();
      add_buffer(name, std::make_unique<ImageBuffer>(image, type, count), bytes);
    } else {
      auto buffer = std::make_unique<GuardedBuffer>(session_, name, type, count, copies);
      arrays[name] = {buffer->buffer(), bytes};
      add_buffer(name, std::move(buffer), bytes);
    }
    // Scratch is not counted, since a design may keep it in a cache or use only a part of it.
    const int passes = (contents.contains(name) ? 1 : 0) + (outputs.contains(name) ? 1 : 0);
    data_bytes += passes > 0 ? bytes : 0;
    moved_bytes += passes * bytes;
    written_bytes += outputs.contains(name) ? bytes : 0;
  }
  Usage& usage = noted_usage();
  usage.data_bytes = data_bytes;
  usage.moved_bytes = moved_bytes;
  usage.written_bytes = written_bytes;
  return arrays;
}

std::optional<double> DesignContestant::apply(bool gated) {
  // A gate cannot stay closed while the host waits for a flag.
  if (gated && shared_ != nullptr && !launcher_->reads_flags() && !programs_.simulation()) {
    const auto timing = shared_->gate.time(std::bind_front(&Launcher::submit, launcher_.get()));
    if (!timing) {
      return std::nullopt;
    }
    least_gap_ms_ = std::min(least_gap_ms_.value_or(timing->gap_ms), timing->gap_ms);
    return timing->time_ms;
  }
  try {
    return span_ms(launcher_->submit({}));
  } catch (const Unfinished& error) {
    throw WrongResult(error.what(), 0, this);
  }
}

}  // namespace clsweep

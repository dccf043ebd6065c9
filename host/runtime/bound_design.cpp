// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/bound_design.hpp"

#include "runtime/banks.hpp"

namespace clsweep {
namespace {

Filler reordered(const Reordering& reordering, const Array& values) {
  return [&](char* memory) { reorder_into(reordering, values, memory); };
}

}  // namespace

BoundDesign::BoundDesign(const Session& session, const OpenDesign& open, Zeroing& zeroing,
                         Integers dimensions, const Arrays& fixed)
    : session_(session),
      open_(open),
      zeroing_(zeroing),
      checks_(open, std::move(dimensions), fixed) {
  const Design& design = open.design;
  Layout layout = lay_out(design, Operands{design.precision, checks_.dimensions(), fixed});
  properties_ = layout.properties;
  bindings_.names.insert(layout.dimensions.begin(), layout.dimensions.end());
  bindings_.names.merge(names_for(design, checks_.dimensions(), session.info()));
  reorderings_ = std::move(layout.reorderings);
  Arrays& copied = layout.tables;
  for (const auto& [name, array] : fixed) {
    if (!checks_.counts().contains(name)) {
      update(name, array);
    } else if (is_passed(name)) {
      copied[name] = array;
    }
  }
  std::map<std::string, Filler> fillers;
  for (const auto& [name, array] : copied) {
    add_buffer(name, array.bytes().size(), fillers[name] = copying(array));
  }
  for (const auto& [name, reordering] : reorderings_) {
    if (!fixed.contains(reordering.operand)) {
      refuse("found no {} among the fixed operands, and the design lays it out",
             reordering.operand);
    }
    const Array& values = fixed.at(reordering.operand);
    add_buffer(name, reordering.positions.size() * size_of(reordering.type_for(values)),
               fillers[name] = reordered(reordering, values));
  }
  const Scope names = bindings_.all_names();
  for (const Scratch& scratch : design.scratch) {
    add_buffer(scratch.name, evaluate_within(scratch.count, names, 0) * size_of(scratch.type));
  }
  add_images(names);

  // Binding to stand-in buffers finds a launch that the device cannot take. It also makes XRT place
  // each buffer in a memory bank, which must happen before the buffer is written.
  if (open.is_built_in) {
    DeviceArrays stand_ins;
    for (const auto& [name, count] : checks_.counts()) {
      const ElementType type = open.operand(name).type.value_or(design.precision);
      stand_ins[name] = {new_buffer(session, name, 1), count * size_of(type)};
    }
    bind_launches(stand_ins);
  }
  if (!session.shares_memory()) {
    for (const auto& [name, fill] : fillers) {
      write(name, fill);
    }
  }
}

bool BoundDesign::is_passed(const std::string& name) const {
  return std::ranges::any_of(all_of_kind<Launch>(open_.design.steps), [&](const Launch* launch) {
    return std::ranges::count(launch->arguments, name, &Argument::text) > 0;
  });
}

void BoundDesign::add_buffer(const std::string& name, std::size_t bytes, const Filler& fill) {
  bindings_.arrays[name] = {new_buffer(session_, name, bytes, fill), bytes};
}

void BoundDesign::add_images(const Scope& names) {
  for (const auto& [name, use] : open_.design.images) {
    const ElementType type = pixel_format_named(use.format).element;
    const auto own = bindings_.arrays.find(name);
    const std::size_t count = own != bindings_.arrays.end()
                                  ? own->second.bytes / size_of(type)
                                  : checks_.counts().at(open_.operand(name).name);
    images_.try_emplace(name, session_, name, use, names, type, count);
  }
}

DeviceArrays BoundDesign::with_images(DeviceArrays arrays) const {
  for (auto& [name, array] : arrays) {
    array.image = images_.contains(name) ? images_.at(name).memory() : cl::Memory();
  }
  return arrays;
}

void BoundDesign::write(const std::string& name, const Filler& fill) const {
  if (const DeviceArray& array = bindings_.arrays.at(name); array.bytes > 0) {
    const Mapping mapping(session_.queue(), array.buffer, CL_MAP_WRITE_INVALIDATE_REGION,
                          array.bytes);
    fill(mapping.address());
  }
}

void BoundDesign::update(const std::string& name, const Array& values) {
  checks_.check_is_like_fixed(name, values);
  if (!checks_.counts().contains(name)) {
    bindings_.scalars[name] = flat_copy_of(values);
    launcher_.reset();
    return;
  }
  checks_.check(open_.operand(name), values);
  current_images_.erase(name);
  if (bindings_.arrays.contains(name)) {
    write(name, copying(values));
  }
  for (const auto& [target, reordering] : reorderings_) {
    if (reordering.operand == name) {
      write(target, reordered(reordering, values));
    }
  }
}

void BoundDesign::read(const std::string& name, const Array& room) const {
  checks_.check_is_like_fixed(name, room);
  if (!properties_.empty()) {
    throw std::logic_error("a layout that relies on properties no longer holds every value");
  }
  char* memory = const_cast<char*>(room.bytes().data());
  if (!checks_.counts().contains(name)) {
    bindings_.scalars.at(name).bytes().copy(memory, room.bytes().size());
  }
  for (const auto& [stored, array] : bindings_.arrays) {
    const auto reordering = reorderings_.find(stored);
    const bool is_reordered = reordering != reorderings_.end();
    if ((is_reordered ? reordering->second.operand : stored) != name || array.bytes == 0) {
      continue;
    }
    const Mapping mapping(session_.queue(), array.buffer, CL_MAP_READ, array.bytes);
    const Array values(room.type(), {}, {mapping.address(), array.bytes}, nullptr);
    if (is_reordered) {
      restore_order(reordering->second, values, memory);
    } else {
      copy_in_parallel(values.bytes(), memory);
    }
  }
}

void BoundDesign::bind_launches(const DeviceArrays& given) {
  Bindings all = bindings_;
  all.arrays.insert(given.begin(), given.end());
  all.arrays = with_images(std::move(all.arrays));
  launcher_ = std::make_unique<Launcher>(session_, open_.design, open_.programs, std::move(all));
}

std::vector<cl::Event> BoundDesign::enqueue(const Buffers& given, std::vector<cl::Event> after,
                                            bool overwrite) {
  DeviceArrays arrays = checks_.arrays_of(session_, given);
  for (const auto& [name, array] : arrays) {
    if (const Operand& operand = open_.operand(name); !operand.range.empty()) {
      std::vector<std::int32_t> indices(checks_.counts().at(name));
      session_.queue().enqueueReadBuffer(array.buffer, CL_TRUE, 0, array.bytes, indices.data(),
                                         &after);
      checks_.check(operand, Array(std::move(indices)));
    }
  }
  // Kernels that overwrite by themselves save a pass over the memory.
  const bool kernels_overwrite = overwrite && open_.design.can_overwrite();
  if (std::exchange(kernels_overwrite_, kernels_overwrite) == kernels_overwrite && launcher_) {
    launcher_->replace(images_.empty() ? arrays : with_images(arrays));
  } else {
    launcher_.reset();
    bindings_.names[overwrite_flag] = std::int64_t{kernels_overwrite};
    bind_launches(arrays);
  }
  // With no term to add up, a design need not write its output at all.
  const bool has_no_terms =
      open_.is_built_in &&
      std::ranges::any_of(checks_.dimensions(), [](const auto& size) { return size.second == 0; });
  for (const auto& [name, array] : arrays) {
    const Operand::Role role = open_.operand(name).role;
    if (array.bytes > 0 && role == Operand::Role::updated && overwrite && !kernels_overwrite) {
      after = {zeroing_.enqueue(array.buffer, array.bytes, after)};
    } else if (array.bytes > 0 && role == Operand::Role::output && has_no_terms) {
      after = {enqueue_fill(session_.queue(), array.buffer,
                            zero_pattern(session_.info(), array.bytes), 0, array.bytes, after)};
    }
  }
  launcher_->submit_in_order(copy_to_images(arrays, std::move(after)));
  return copy_results(arrays, launcher_->last_events());
}

std::vector<cl::Event> BoundDesign::copy_to_images(const DeviceArrays& given,
                                                   std::vector<cl::Event> after) {
  for (const auto& [name, image] : images_) {
    if (given.contains(name)) {
      after = {image.copy_from(given.at(name).buffer, after)};
    } else if (current_images_.insert(name).second) {
      after = {image.copy_from(bindings_.arrays.at(name).buffer, after)};
    }
  }
  return after;
}

/// A result may lie in an image, and after an odd number of swaps it lies in the other buffer.
std::vector<cl::Event> BoundDesign::copy_results(const DeviceArrays& given,
                                                 std::vector<cl::Event> done) const {
  for (const Operand& operand : open_.interface) {
    const std::string& name = operand.name;
    const std::string& holder = launcher_->holder_of(name);
    const auto array = given.find(name);
    if (operand.is_written() && images_.contains(holder)) {
      const DeviceArray& result = array != given.end() ? array->second : bindings_.arrays.at(name);
      done = {images_.at(holder).copy_to(result.buffer, done)};
    } else if (holder != name && array != given.end() && array->second.bytes > 0) {
      if (!bindings_.arrays.contains(holder)) {
        throw Unsupported(fmt::format("{} and {} swap, and neither is scratch", name, holder));
      }
      cl::Event copied;
      session_.queue().enqueueCopyBuffer(bindings_.arrays.at(holder).buffer, array->second.buffer,
                                         0, 0, array->second.bytes, &done, &copied);
      done = {copied};
    }
  }
  return done;
}

cl::Buffer BoundDesign::buffer_for(const Operand& operand, const Array& array) {
  const std::string_view bytes = array.bytes();
  // NumPy aligns to only 16 bytes.
  const bool is_lenient = open_.design.unaligned_inputs && !operand.is_written();
  const std::size_t alignment = is_lenient ? size_of(array.type()) : session_.alignment();
  if (session_.shares_memory() && !bytes.empty() &&
      reinterpret_cast<std::uintptr_t>(bytes.data()) % alignment == 0) {
    const cl_mem_flags access = operand.is_written() ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    return {session_.context(), access | CL_MEM_USE_HOST_PTR, bytes.size(),
            const_cast<char*>(bytes.data())};
  }
  DeviceArray& staged = staging_[operand.name];
  if (staged.buffer() == nullptr || staged.bytes != bytes.size()) {
    const DeviceArray fresh{new_buffer(session_, operand.name, bytes.size()), bytes.size()};
    place_in_banks(session_, open_.design, open_.programs.first(), {{operand.name, fresh}});
    staged = fresh;
  }
  return staged.buffer;
}

void BoundDesign::call(const Arrays& given, bool overwrite) {
  checks_.check_call(given);
  Buffers buffers;
  for (const auto& [name, array] : given) {
    buffers[name] = buffer_for(open_.operand(name), array);
  }
  const auto is_staged = [&](const std::string& name) {
    return staging_.contains(name) && staging_.at(name).buffer == buffers.at(name);
  };
  const cl::CommandQueue& queue = session_.queue();
  for (const auto& [name, array] : given) {
    const Operand::Role role = open_.operand(name).role;
    const bool is_read =
        role == Operand::Role::updated ? !overwrite : role != Operand::Role::output;
    if (is_read && is_staged(name) && array.size() > 0) {
      queue.enqueueWriteBuffer(buffers.at(name), CL_FALSE, 0, array.bytes().size(),
                               array.bytes().data());
    }
  }
  const std::vector<cl::Event> done = enqueue(buffers, {}, overwrite);
  for (const auto& [name, array] : given) {
    const cl::Buffer& buffer = buffers.at(name);
    const std::size_t bytes = array.bytes().size();
    if (!open_.operand(name).is_written() || bytes == 0) {
      continue;
    }
    if (is_staged(name)) {
      queue.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, const_cast<char*>(array.bytes().data()),
                              &done);
    } else {
      // A driver may work on a copy, which only a mapping brings back.
      queue.enqueueUnmapMemObject(
          buffer, queue.enqueueMapBuffer(buffer, CL_FALSE, CL_MAP_READ, 0, bytes, &done));
    }
  }
  queue.finish();
}

}  // namespace clsweep

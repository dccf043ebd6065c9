// SPDX-License-Identifier: BSD-3-Clause
#include "capture/recording.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <mutex>

namespace clsweep::capture {
namespace {

namespace fs = std::filesystem;

/// The log, open for appending and locked against every other thread and process.
class LockedLog {
 public:
  LockedLog() : file_(::open((order()->folder / "log").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {
    ::flock(file_, LOCK_EX);
  }
  LockedLog(const LockedLog&) = delete;
  LockedLog& operator=(const LockedLog&) = delete;
  ~LockedLog() {
    ::flock(file_, LOCK_UN);  // A child that was forked meanwhile has the file open too.
    ::close(file_);
  }

  bool append(const std::string& line) const {
    return ::write(file_, line.data(), line.size()) == std::ssize(line);
  }

 private:
  int file_;
};

void write(const fs::path& path, const std::string& contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents).flush()) {
    throw Uncapturable("there is no room for " + path.string());
  }
}

Json sizes_in(const std::size_t* sizes, cl_uint count) {
  return sizes != nullptr ? std::vector(sizes, sizes + count) : std::vector<std::size_t>(count);
}

/// Learning the parameters takes a build, so each program is asked once.
std::vector<Parameter> known_parameters(const Driver& cl, cl_kernel kernel, cl_device_id device,
                                        const std::string& source, const std::string& options) {
  static auto& mutex = *new std::mutex;
  static auto& known =
      *new std::map<std::tuple<cl_device_id, std::string, std::string>, std::vector<Parameter>>;
  const std::tuple key(device, options, source);
  if (const std::lock_guard lock(mutex); known.contains(key)) {
    return known.at(key);
  }
  std::vector<Parameter> parameters = parameters_of(cl, kernel, device, source, options);
  const std::lock_guard lock(mutex);
  return known[key] = std::move(parameters);
}

/// A launch that changed nothing may have had nothing to do, so a later one may take its place.
/// Some kernels never change anything, and each try copies all their memory.
void allow_replacing(const fs::path& folder) {
  static std::atomic<int> tries_left = 32;
  if (tries_left-- > 0) {
    write(folder / "replaceable", "");
  }
}

/// Makes the launch's folder, and gives nothing if another launch has it.
std::optional<fs::path> claim(const Json& sizes, std::uintmax_t bytes) {
  const fs::path folder =
      order()->folder / std::to_string(std::hash<std::string>()(text_of(sizes)));
  if (fs::exists(folder)) {
    return fs::remove(folder / "replaceable") ? std::optional(folder) : std::nullopt;
  }
  const LockedLog lock;
  std::uint64_t launches = 0;
  std::uintmax_t taken = 0;
  std::string program = sizes["program"];
  for (const fs::path& other : fs::directory_iterator(order()->folder)) {
    if (std::uintmax_t claimed = 0; std::ifstream(other / "claim") >> claimed >> program) {
      ++launches;
      taken += claimed;
    }
  }
  if (!fs::create_directory(folder)) {
    return std::nullopt;
  }
  if (program != sizes["program"]) {
    throw Uncapturable("it was built from another source or with other options; see --skip");
  }
  if (launches >= order()->most_launches) {
    throw Uncapturable("--launches is " + std::to_string(order()->most_launches));
  }
  if (taken + bytes > order()->most_bytes) {
    throw Uncapturable("its memory takes " + std::to_string((bytes >> 20) + 1) +
                       " MiB before and after, and all launches together may take " +
                       std::to_string(order()->most_bytes >> 20) + " MiB (--limit)");
  }
  write(folder / "claim", std::to_string(bytes) + ' ' + program);
  return folder;
}

}  // namespace

const Order* order() {
  // The object is never destroyed, since a program may launch kernels while it exits.
  static const Order* const given = []() -> const Order* {
    const char* text = std::getenv("CLSWEEP_CAPTURE");
    const Json fields = Json::parse(text != nullptr ? text : "", nullptr, false);
    return fields.is_object()
               ? new Order{fields["folder"].get<std::string>(), fields["kernel"], fields["skip"],
                           fields["most_launches"], fields["most_bytes"]}
               : nullptr;
  }();
  return given;
}

std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void log(const Json& entry) {
  LockedLog().append(text_of(entry) + '\n');
}

void record(const Driver& cl, const Enqueuing& enqueuing, const Settings& settings,
            const std::function<cl_event()>& launch) {
  const auto& [queue, kernel, dimensions, offset, global, local, awaited_count, awaited] =
      enqueuing;
  auto* const program = ask<cl_program>(cl.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  auto* const device = ask<cl_device_id>(cl.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const std::string source = ask_for_text(cl.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  if (source.empty()) {
    throw Uncapturable(
        "its program comes from a binary, from SPIR-V or from linking, and so has no source; if "
        "the program keeps binaries in a cache, empty that");
  }
  if (settings.uses_shared_memory) {
    throw Uncapturable("it is given shared virtual memory");
  }
  const std::string options =
      ask_for_text(cl.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
  const std::vector<Parameter> parameters = known_parameters(cl, kernel, device, source, options);

  Json described = {{"program", std::to_string(std::hash<std::string>()(options + '\0' + source))},
                    {"global", sizes_in(global, dimensions)},
                    {"local", sizes_in(local, dimensions)},
                    {"offset", sizes_in(offset, dimensions)}};
  Json sizes = described;
  std::vector<Memory> memories;
  std::vector<bool> is_written;
  described["arguments"] = Json::array();
  for (cl_uint at = 0; at < parameters.size(); ++at) {
    if (!settings.arguments.contains(at)) {
      throw Uncapturable("its argument " + parameters[at].name +
                         " was not set by clSetKernelArg, as a vendor's shared memory is not");
    }
    const Json argument = describe(cl, parameters[at], settings.arguments.at(at), memories);
    described["arguments"].push_back(argument);
    sizes["arguments"].push_back(
        {argument["kind"], settings.arguments.at(at).size, argument.value("memory", 0)});
    is_written.resize(memories.size());
    if (argument.value("may_write", false)) {
      is_written[argument["memory"]] = true;
    }
  }
  std::uintmax_t bytes = 0;
  for (std::size_t at = 0; at < memories.size(); ++at) {
    const Json& memory = described["memories"].emplace_back(memories[at].description());
    sizes["memories"].push_back({memory["bytes"], memory.value("size", Json())});
    bytes += memories[at].bytes() * (is_written[at] ? 2 : 1);
  }
  const std::optional<fs::path> folder = claim(sizes, bytes);
  if (!folder) {
    return;
  }

  fs::remove(*folder / "launch.json");
  std::vector<std::size_t> hashes;
  const auto save = [&](std::size_t at, const char* moment, const std::string& contents) {
    write(*folder / (std::to_string(at) + moment), contents);
    return is_written[at] ? std::hash<std::string>()(contents) : 0;
  };
  for (std::size_t at = 0; at < memories.size(); ++at) {
    hashes.push_back(save(at, ".before", memories[at].read(queue, awaited_count, awaited)));
    if (memories[at].is_mapped()) {
      fs::remove_all(*folder);
      throw Uncapturable("one of its buffers is mapped during the launch");
    }
  }
  cl_event done = launch();
  if (done == nullptr) {
    fs::remove_all(*folder);
    return;
  }
  bool has_changed = false;
  for (std::size_t at = 0; at < memories.size(); ++at) {
    if (is_written[at]) {
      has_changed |= save(at, ".after", memories[at].read(queue, 1, &done)) != hashes[at];
    }
  }
  described.update({{"options", options},
                    {"required_group",
                     ask<std::array<std::size_t, 3>>(cl.clGetKernelWorkGroupInfo, kernel, device,
                                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE)},
                    {"device", ask_for_text(cl.clGetDeviceInfo, device, CL_DEVICE_NAME)},
                    {"extensions", ask_for_text(cl.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS)},
                    {"directory", fs::current_path().string()}});
  write(*folder / "source.cl", source);
  write(*folder / "launch.json", text_of(described));
  log({{"recorded", folder->filename().string()}});
  if (!has_changed) {
    allow_replacing(*folder);
  }
}

}  // namespace clsweep::capture

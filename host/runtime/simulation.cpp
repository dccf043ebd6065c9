// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/simulation.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cctype>
#include <set>
#include <utility>

#include "support/hash.hpp"

namespace clsweep {
namespace {

/// A kernel's memories on the chip are local arrays, which no usual stack could hold.
constexpr std::size_t simulation_stack_bytes = 256 << 20;

/// This text follows the kernel, and lets the compiler match the arguments to its parameters.
constexpr const char* caller_source = R"(
#include <cstring>
#include <type_traits>
#include <utility>
namespace clsweep_simulation {
struct Argument { const void* address; decltype(sizeof 0) bytes; char kind; };
template <typename T> struct Parameter {
  static bool takes(Argument a) {
    return a.kind != 'p' && a.bytes == sizeof(T) &&
           (std::is_class<T>::value || (a.kind == 'f') == std::is_floating_point<T>::value);
  }
  static T from(Argument a) { T value; std::memcpy((void*)&value, a.address, sizeof value); return value; }
};
template <typename T> struct Parameter<T*> {
  static bool takes(Argument a) { return a.kind == 'p'; }
  static T* from(Argument a) { return (T*)a.address; }
};
template <typename T> struct Parameter<T&> {
  static bool takes(Argument a) { return a.kind == 'p'; }
  static T& from(Argument a) { return *(T*)a.address; }
};
template <typename... P, decltype(sizeof 0)... at>
int call(void (*kernel)(P...), const Argument* given, std::index_sequence<at...>) {
  const bool taken[] = {true, Parameter<P>::takes(given[at])...};
  for (int position = 1; position <= int(sizeof...(P)); ++position) if (!taken[position]) return position;
  kernel(Parameter<P>::from(given[at])...);
  return 0;
}
template <typename... P> int call(void (*kernel)(P...), const Argument* given, int count) {
  return count == sizeof...(P) ? call(kernel, given, std::index_sequence_for<P...>()) : -1 - int(sizeof...(P));
}
}
)";

/// Without Vitis, a kernel that needs only streams gets these. A stream that a board would wait on
/// forever ends the simulation.
constexpr const char* stream_header = R"(#pragma once
#include <cstdio>
#include <cstdlib>
#include <deque>
namespace hls {
template <typename T, int depth = 0> class stream;
template <typename T> class stream<T, 0> {
 public:
  explicit stream(const char* = "") {}
  stream(const stream&) = delete;
  ~stream() { if (!empty()) fail("a stream was written more often than it was read"); }
  bool empty() const { return items_.empty(); }
  bool full() const { return false; }
  decltype(sizeof 0) size() const { return items_.size(); }
  void write(const T& item) { items_.push_back(item); }
  bool write_nb(const T& item) { return write(item), true; }
  T read() {
    if (empty()) fail("an empty stream was read");
    const T item = items_.front();
    items_.pop_front();
    return item;
  }
  void read(T& item) { item = read(); }
  bool read_nb(T& item) { return !empty() && (read(item), true); }
  void operator<<(const T& item) { write(item); }
  void operator>>(T& item) { read(item); }
 private:
  static void fail(const char* fault) { std::fprintf(stderr, "%s\n", fault); std::abort(); }
  std::deque<T> items_;
};
template <typename T, int depth> class stream : public stream<T, 0> { using stream<T, 0>::stream; };
}
)";

/// Splits a text as a shell does, which is how v++ gets a design's options.
void add_words(std::vector<std::string>& words, std::string_view text) {
  char quote = 0;
  bool is_in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) {
      words.emplace_back();
    }
    if (quote == 0 ? text[at] == '"' || text[at] == '\'' : text[at] == quote) {
      quote = quote == 0 ? text[at] : '\0';
    } else {
      const bool escapes = text[at] == '\\' && quote != '\'' && at + 1 < text.size();
      words.back() += text[escapes ? ++at : at];
    }
  }
}

/// Names the compiler and AMD's headers, whose variables Vitis' settings64.sh sets.
std::vector<std::string> compiler_command() {
  std::vector<std::string> command;
  const char* chosen = std::getenv("CXX");
  add_words(command, chosen != nullptr ? chosen : "");
  if (command.empty()) {
    command = {"c++"};
  }
  for (const char* variable : {"XILINX_HLS", "XILINX_VITIS", "XILINX_VIVADO"}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && *folder != 0) {
      command.insert(command.end(), {"-isystem", fs::absolute(folder) / "include"});
    }
  }
  return command;
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "clsweep-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Returns whether the command succeeded. All that it prints goes to `log`.
bool succeeds(std::vector<std::string> command, const fs::path& log) {
  std::vector<char*> words;
  std::ranges::transform(command, std::back_inserter(words),
                         [](std::string& word) { return word.data(); });
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     0600);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t process = 0;
  const int error = ::posix_spawnp(&process, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Unsupported(
        fmt::format("C simulation needs the compiler {}; CXX may name another", words[0]));
  }
  int status = 0;
  while (::waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

}  // namespace

DeviceInfo device_running(const Design& design, const DeviceInfo& device) {
  if (!is_simulated(design, device)) {
    return device;
  }
  DeviceInfo simulation;
  simulation.index = device.index;
  simulation.type = "accelerator";
  simulation.name = simulation.platform = "C simulation";
  const std::vector<std::string> command = compiler_command();
  simulation.driver = fs::path(command.front()).filename();
  const char* headers = std::getenv("CPLUS_INCLUDE_PATH");
  simulation.platform_version =
      hash_of(fmt::format("{} {}", command, headers != nullptr ? headers : "")).substr(0, 8);
  simulation.has_f64 = simulation.emulated = true;
  return simulation;
}

SimulationBuild build_simulation(const Design& design) {
  std::set<std::string> kernels;
  std::string source = fmt::format("#line 1 \"kernel.cpp\"\n{}\n#line 1 \"the caller\"{}",
                                   design.source, caller_source);
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    if (kernels.insert(launch->kernel).second) {
      source += fmt::format(
          "extern \"C\" int clsweep_call_{0}(const clsweep_simulation::Argument* given, int count) "
          "{{ return clsweep_simulation::call(&{0}, given, count); }}\n",
          launch->kernel);
    }
  }
  const TemporaryFolder work;
  write_file(work.path() / "simulation.cpp", source);
  write_file(work.path() / "streams/hls_stream.h", stream_header);
  // Vitis compiles C++14. Its circuits round after every operation.
  std::vector<std::string> command = compiler_command();
  add_words(command,
            "-std=c++14 -O1 -ffp-contract=off -fno-strict-aliasing -fPIC -shared "
            "-Wl,-Bsymbolic,-z,defs -pthread");
  add_words(command, design.build_options);
  command.insert(command.end(), {"-I", design.folder, "-idirafter", work.path() / "streams", "-o",
                                 work.path() / "simulation.so", work.path() / "simulation.cpp"});
  const bool is_built = succeeds(command, work.path() / "log");
  const std::string log = read_file(work.path() / "log");
  for (const char* header :
       {"fatal error: ap_", "fatal error: hls_", "fatal error: 'ap_", "fatal error: 'hls_"}) {
    if (log.find(header) != std::string::npos) {
      throw Unsupported(
          "C simulation finds no headers of AMD's in $XILINX_HLS/include; source Vitis' "
          "settings64.sh, or run scripts/install_hls_headers.sh");
    }
  }
  return {is_built ? read_file(work.path() / "simulation.so") : "", log};
}

Simulation::Simulation(std::string_view library) {
  // Under a name of its own, each design gets its own static variables.
  const TemporaryFolder work;
  write_file(work.path() / "simulation.so", library);
  void* handle = ::dlopen((work.path() / "simulation.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    refuse("the C simulation does not load: {}", ::dlerror());
  }
  handle_ = {handle, ::dlclose};
}

void Simulation::call(const std::string& kernel,
                      std::span<const SimulatedArgument> arguments) const {
  struct Call {
    int (*function)(const SimulatedArgument*, int);
    std::span<const SimulatedArgument> arguments;
    int fault = 0;
  } call{reinterpret_cast<decltype(Call::function)>(
             ::dlsym(handle_.get(), ("clsweep_call_" + kernel).c_str())),
         arguments};
  if (call.function == nullptr) {
    refuse("the C simulation has no kernel {}", kernel);
  }
  const auto run = [](void* given) -> void* {
    Call& own = *static_cast<Call*>(given);
    own.fault = own.function(own.arguments.data(), static_cast<int>(own.arguments.size()));
    return nullptr;
  };
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, simulation_stack_bytes);
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, run, &call);
  ::pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::bad_alloc();
  }
  ::pthread_join(thread, nullptr);
  if (call.fault < 0) {
    refuse("kernel {}: it takes {} arguments, and design.json passes {}", kernel, -1 - call.fault,
           arguments.size());
  }
  if (call.fault > 0) {
    refuse("kernel {}: its argument {} has another type than design.json passes", kernel,
           call.fault);
  }
}

}  // namespace clsweep

// SPDX-License-Identifier: BSD-3-Clause
// Times a design and an empty kernel for small_calls.py: a call that is waited for, and a call in a
// queue of calls. Prints the medians as JSON, in microseconds.
#include <functional>

#include "bench/guarded_buffer.hpp"
#include "bench/laid_out_case.hpp"
#include "cases/inputs.hpp"
#include "model/statistics.hpp"
#include "runtime/form.hpp"
#include "runtime/launcher.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

constexpr int rounds = 60;
constexpr int calls_per_round = 100;

DeviceArrays upload(const Session& session, const Arrays& arrays) {
  DeviceArrays uploaded;
  for (const auto& [name, array] : arrays) {
    const std::string_view bytes = array.bytes();
    uploaded[name] = {allocate(session, name, bytes.size() + 1), bytes.size()};
    if (!bytes.empty()) {
      session.queue().enqueueWriteBuffer(uploaded[name].buffer, CL_TRUE, 0, bytes.size(),
                                         bytes.data());
    }
  }
  return uploaded;
}

double microseconds_per_call(const Session& session, const std::function<void()>& submit,
                             bool waits) {
  const Stopwatch stopwatch;
  for (int call = 0; call < calls_per_round; ++call) {
    submit();
    if (waits) {
      session.queue().finish();
    }
  }
  session.queue().finish();
  return stopwatch.milliseconds() * 1000 / calls_per_round;
}

void measure(const fs::path& folder, const fs::path& matrix) {
  set_driver_defaults();
  const Session session(choose_device(list_devices(), "cpu", "cpu"));
  const Design design = load_design(folder);
  ProblemOptions options;
  options.matrices = {matrix};
  const CacheEntry entry =
      prepare_cases(list_inputs(options).front(), design.operation, design.precision);
  const Case& problem = entry.cases.front().problem;
  LaidOutCase laid_out = lay_out(design, problem);
  Arrays arrays = problem.real.operands;
  arrays.merge(laid_out.arrays.at(ValueKind::real));
  laid_out.dimensions.insert(problem.dimensions.begin(), problem.dimensions.end());
  Launcher launcher(
      session, design, session.build_own(design.source, build_options_for(design, session.info())),
      {names_for(design, laid_out.dimensions, session.info()), upload(session, arrays)});

  const cl::Kernel empty(session.build_own("kernel void empty() {}"), "empty");
  const std::map<std::string, std::function<void()>> contenders{
      {"design", [&] { launcher.submit({}); }},
      {"empty", [&] { session.queue().enqueueNDRangeKernel(empty, cl::NullRange, {1}, {1}); }}};
  std::map<std::string, std::vector<double>> times;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, submit] : contenders) {
      times[name].push_back(microseconds_per_call(session, submit, true));
      times[name + "_queued"].push_back(microseconds_per_call(session, submit, false));
    }
  }
  Json medians;
  for (const auto& [name, samples] : times) {
    medians[name] = summarize(samples).median;
  }
  fmt::print("{}\n", to_text(medians));
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: call_cost DESIGN MATRIX\n", stderr);
    return 2;
  }
  try {
    clsweep::measure(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
  return 0;
}

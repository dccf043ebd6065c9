// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/programs.hpp"

#include "runtime/form.hpp"

namespace clsweep {

Programs::Programs(const Session& session, const Design& design, cl::Program first)
    : first_(std::move(first)) {
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    const std::string& own = launch->build_options;
    if (own == design.first_launch_options() || others_.contains(own)) {
      continue;
    }
    if (!session.info().has_compiler()) {
      throw Unsupported("the steps differ in their build options, and a board holds one binary");
    }
    const BuiltProgram built =
        session.build(design.source, build_options_for(design, session.info(), launch));
    if (built.failure) {
      refuse("kernel.cl does not build with {}, for {}: {:.300}", own, launch->kernel, built.log);
    }
    others_[own] = built.program;
  }
}

const cl::Program& Programs::of(const Launch& launch) const {
  const auto found = others_.find(launch.build_options);
  return found != others_.end() ? found->second : first_;
}

}  // namespace clsweep

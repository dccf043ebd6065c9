// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/answers.hpp"

#include "cases/cache_folder.hpp"
#include "sweep/builds.hpp"
#include "sweep/device_lock.hpp"

namespace clsweep {
namespace {

bool holds_answers_to(const Case& test_case, const fs::path& folder) {
  const std::optional<Json> manifest = read_with_checksum(folder / answers_manifest);
  return manifest && field<std::string>(*manifest, "case_hash") == test_case.hash;
}

void run_reference(const StoredCase& stored, const fs::path& folder, const Settings& settings,
                   Worker& worker) {
  const Design design = load_design(stored.folder / "reference");
  const Build build = build_designs({design}, settings, worker).front();
  Reply<std::vector<std::string>> reply{outcome_on(stored.problem, design, build)};
  if (reply.outcome.is_ok()) {
    const FileLock device_lock = lock_for_timing(worker.device());
    fs::remove(folder / answers_manifest);
    reply = worker.ask(
        request::RunReference{{stored.folder, "warm"}, entry_for(design, build), folder});
  }
  if (!reply.outcome.is_ok()) {
    refuse("the reference design {}: {}", stored.problem.reference, reply.outcome.cause());
  }
  for (const std::string& doubt : reply.value) {
    note("warning: the reference design {} {}", stored.problem.reference, doubt);
  }
  write_with_checksum(folder / answers_manifest, {{"case_hash", stored.problem.hash}});
}

fs::path answers_on(Worker& worker, const StoredCase& stored, const Settings& settings) {
  const fs::path all = ::access(stored.folder.c_str(), W_OK) == 0
                           ? stored.folder / "answers"
                           : cache_folder() / "builds" / stored.problem.hash;
  fs::path folder = all / worker.device().fingerprint().substr(0, 8);
  if (settings.redo == Redo::everything || !holds_answers_to(stored.problem, folder)) {
    run_reference(stored, folder, settings, worker);
  }
  return folder;
}

}  // namespace

fs::path answers_to(const StoredCase& stored, const Settings& settings, Worker& worker) {
  if (stored.problem.unanswered.empty()) {
    return {};
  }
  if (!worker.device().is_fpga()) {
    return answers_on(worker, stored, settings);
  }
  std::error_code has_none;
  for (const fs::path& folder : fs::directory_iterator(stored.folder / "answers", has_none)) {
    if (holds_answers_to(stored.problem, folder)) {
      return folder;
    }
  }
  Worker other(settings.limits, choose_device(discover_devices(), "", "cpu"));
  return answers_on(other, stored, settings);
}

}  // namespace clsweep

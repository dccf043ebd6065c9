// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/tally.hpp"

#include <algorithm>
#include <memory>

#include "sweep/measurement.hpp"

namespace clsweep {

Tally::Tally(const fs::path& out, const std::vector<Design>& designs, const Listeners& listeners)
    : listeners_(listeners) {
  if (!out.empty()) {
    results_.emplace(out, Access::write, designs).write_csv();
  }
}

SharedRecord Tally::announce(SharedRecord record, const std::string& input) {
  if (record->outcome.is_failure()) {
    exit_status_ = std::max(exit_status_, ExitStatus::design_failed);
  }
  const Row row = results_ ? results_->early_row(*record) : Row(*record, input);
  listeners_.on_record(row);
  if (!results_) {
    listeners_.on_row(row);
  }
  return record;
}

SharedRecord Tally::add(Record record, const std::string& input) {
  return announce(results_ ? undecided_.emplace_back(results_->add(std::move(record)))
                           : std::make_shared<const Record>(std::move(record)),
                  input);
}

SharedRecord Tally::reuse(const SharedRecord& stored, const Record& planned) {
  ++reused_;
  return announce(undecided_.emplace_back(results_->reuse(stored, planned)), "");
}

void Tally::withdraw(const Record& record, const Outcome& outcome) {
  const SharedRecord failed = results_->add(withdrawn(record, outcome));
  note("{}", summary_of(*failed, results_->rows().label_of(*failed)));
  std::ranges::replace_if(
      undecided_,
      [&](const SharedRecord& each) { return each->history.key == failed->history.key; }, failed);
  announce(failed, "");
}

void Tally::refuse_input(const std::string& input, const std::string& reason) {
  if (said_.insert(reason).second) {
    note("error: {}", reason);
  }
  if (refused_.insert(input).second) {
    listeners_.on_refusal(input, reason);
  }
  exit_status_ = ExitStatus::refused;
}

void Tally::warn_once(const std::string& topic, const std::string& warning) {
  if (said_.insert(topic).second) {
    note("warning: {}", warning);
  }
}

void Tally::announce_ranks() {
  if (results_) {
    results_->decide_contests();
    std::vector<const Record*> records;
    std::ranges::transform(undecided_, std::back_inserter(records), &SharedRecord::get);
    std::ranges::for_each(results_->rows_of(records), listeners_.on_row);
    undecided_.clear();
    results_->refresh_csv();
  }
}

ExitStatus Tally::finish() {
  if (results_) {
    results_->write_csv();
  }
  if (reused_ > 0) {
    note("{} results were already on record; --retry-failed or --force measures again", reused_);
  }
  return exit_status_;
}

std::string summary_of(const Record& record, const std::string& input) {
  return fmt::format(
      "{} on {}: {}", record.id.design, input,
      record.times ? fmt::format("{:.4g} ms{}", record.times->time_ms,
                                 record.bench.emulated ? ", emulated" : "")
                   : fmt::format("{}: {}", name_of(record.outcome.status), record.outcome.cause()));
}

}  // namespace clsweep

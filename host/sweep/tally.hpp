// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/results_folder.hpp"

namespace clsweep {

/// A command exits with the highest status that it has met.
enum class ExitStatus { fine = 0, design_failed = 1, refused = 2 };

struct Listeners {
  std::function<void(const Row&)> on_record;  ///< This gets each new or reused record at once.
  std::function<void(const Row&)> on_row;     ///< This gets the record again with its rank.
  std::function<void(const std::string& input, const std::string& reason)> on_refusal;
};

/// Stores the records of a sweep, tells the listeners, and keeps the exit status.
class Tally {
 public:
  /// The tally stores no records if `out` is empty.
  Tally(const fs::path& out, const std::vector<Design>& designs, const Listeners& listeners);

  /// Gives null if the sweep has no folder.
  ResultsFolder* results() { return results_ ? &*results_ : nullptr; }

  /// `input` labels the row if the sweep has no folder.
  SharedRecord add(Record record, const std::string& input);

  /// Shows a stored record in place of the planned record.
  SharedRecord reuse(const SharedRecord& stored, const Record& planned);

  /// Replaces a stored record by a failure that its contestant had later.
  void withdraw(const Record& record, const Outcome& outcome);

  void refuse_input(const std::string& input, const std::string& reason);

  /// Prints only the first warning on each `topic`.
  void warn_once(const std::string& topic, const std::string& warning);

  /// Gives the listeners the ranked rows of the records so far, once their finals are over.
  void announce_ranks();

  ExitStatus finish();

 private:
  SharedRecord announce(SharedRecord record, const std::string& input);

  const Listeners& listeners_;
  std::optional<ResultsFolder> results_;
  std::vector<SharedRecord> undecided_;
  std::set<std::string> said_;
  std::set<std::string> refused_;
  std::size_t reused_ = 0;
  ExitStatus exit_status_ = ExitStatus::fine;
};

/// Sums up a record in one line, for people.
std::string summary_of(const Record& record, const std::string& input);

}  // namespace clsweep

// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>

#include "support/files.hpp"

// The rule for every file that users get: a command replaces or deletes a file only if the same
// kind of command wrote it, and nobody has changed it since. Each folder's `.clsweep-written` has
// the hashes by which that is known. `kind` is a word such as "report".
namespace clsweep {

/// Whether replacing the file would lose nothing, which also holds for a missing file or a device.
bool is_replaceable(const fs::path& file, std::string_view kind);

/// Refuses a file that is not replaceable. A command calls this before it starts its work.
void require_replaceable(const fs::path& file, std::string_view kind);

/// Renames `draft` to `file`. A different file that is not replaceable is first renamed to
/// NAME.kept, with a note.
void put_in_place(const fs::path& draft, const fs::path& file, std::string_view kind);

/// Deletes the file if it is replaceable, and otherwise sets it aside as `put_in_place` does.
void remove_output(const fs::path& file, std::string_view kind);

}  // namespace clsweep

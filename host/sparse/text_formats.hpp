// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "sparse/text_reader.hpp"

namespace clsweep {

/// `table` is other text with several numbers on a line, as in an edge list. `prose` is the rest.
enum class TextFormat { market, boeing, opendwarfs, smtx, table, prose, empty, binary };

/// Tells the formats apart by the start of `text`, and consumes nothing.
TextFormat text_format_of(TextReader& text);

/// Consumes the comments that scripts put above any format.
void skip_top_comments(TextReader& text);

}  // namespace clsweep

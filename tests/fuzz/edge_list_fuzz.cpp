// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/edge_list.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  fuzz::check_text_reader(data, size, [](TextReader& text, ElementType precision) {
    const GraphComments comments = read_top_comments(text);
    const EdgeColumns columns = edge_columns_in(text.head(), comments).value_or(EdgeColumns());
    return read_edge_list(text, comments, columns, precision).matrix;
  });
  return 0;
}

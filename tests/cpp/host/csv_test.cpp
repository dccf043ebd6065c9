// SPDX-License-Identifier: BSD-3-Clause
#include "results/csv.hpp"

#include <gtest/gtest.h>

namespace clsweep {
namespace {

TEST(Csv, QuotesText) {
  EXPECT_EQ(csv_text(""), "");
  EXPECT_EQ(csv_text("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csv_text("a=1"), "\"a=1\"");
  EXPECT_EQ(csv_text("\xFF"), "\"\xEF\xBF\xBD\"");
}

TEST(Csv, DisarmsFormulas) {
  for (const std::string text : {"=1", "+1", "-1", "@a", "  =1", "\n=1", "\ta", "\ra"}) {
    EXPECT_EQ(csv_text(text), "\"'" + text + '"');
  }
}

TEST(Csv, PlacesKnobsAndSizesAndLeavesTheRestEmpty) {
  const Json record = {{"design", "d"}, {"COMP_U", 2}, {"SIGMA", 8}, {"size_k", 0.123456789}};
  CsvColumns columns;
  columns.add_knobs({{"COMP_U", 2}, {"SIGMA", 8}});
  columns.add_sizes({{"k", 1}, {"rows", 1}});
  EXPECT_TRUE(csv_header(columns.names())
                  .starts_with("design,operation,variant,precision,BLOCKDIM,COMP_U,UNROLL_F,VECT_"
                               "WIDTH,SIGMA,input,rows,"
                               "cols,nnz,size_k,device,"));
  EXPECT_TRUE(csv_line(columns.names(), record).starts_with("\"d\",,,,,2,,,8,,,,,0.1234568,,"));
}

}  // namespace
}  // namespace clsweep

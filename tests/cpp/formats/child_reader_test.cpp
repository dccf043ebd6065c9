// SPDX-License-Identifier: BSD-3-Clause
#include "sparse/child_reader.hpp"

#include "reading.hpp"

namespace clsweep {
namespace {

TEST(ChildReader, HandsOverAMatrixOrARefusal) {
  const auto matrix = [] { return Csr{2, 3, {0, 0, 1}, {2}, {1.5}}; };
  EXPECT_EQ(read_in_child("m", matrix), matrix());
  EXPECT_EQ(refusal_of([] { read_in_child("m", []() -> Csr { refuse("m: no"); }); }), "m: no");
}

TEST(ChildReader, TurnsACrashIntoARefusal) {
  EXPECT_EQ(refusal_of([] { read_in_child("m", []() -> Csr { std::abort(); }); }),
            "m: found data on which its reader crashes or hangs, expected an intact file");
}

}  // namespace
}  // namespace clsweep

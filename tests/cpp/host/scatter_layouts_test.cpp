// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/scatter_layouts.hpp"

#include <gtest/gtest.h>

#include "support/error.hpp"

namespace clsweep {
namespace {

Indices indices_in(const Layout& layout, const std::string& name) {
  const auto elements = layout.tables.at(name).as<std::int32_t>();
  return {elements.begin(), elements.end()};
}

TEST(EdgePieces, AnEmptyOutputHasAPieceAndALongOneHasSpares) {
  Operands problem;
  problem.arrays = {{"PO", Array(Indices{2, 0, 2, 2, 2, 2})}};
  const Layout layout = make_edge_pieces({problem, {{"outputs", 3}, {"longest", 2}}, {"PO"}});
  EXPECT_EQ(indices_in(layout, "edges"), (Indices{1, 0, 2, 3, 4, 5}));
  EXPECT_EQ(indices_in(layout, "piece_starts"), (Indices{0, 1, 1, 2, 4, 6}));
  EXPECT_EQ(indices_in(layout, "piece_slots"), (Indices{0, 1, 2, -1, -2}));
  EXPECT_EQ(indices_in(layout, "long_outputs"), (Indices{2}));
  EXPECT_EQ(indices_in(layout, "spare_starts"), (Indices{0, 2}));
  EXPECT_THROW(make_edge_pieces({problem, {{"outputs", 2}, {"longest", 2}}, {"PO"}}), Refusal);
}

TEST(Monomials, FactorsAscendAndTermsFollowTheirBlocks) {
  Operands problem;
  problem.dimensions = {{"J", 3}, {"K", 2}, {"N", 8}};
  problem.arrays = {{"P", Array(Indices{7, 5, 6, 1, 3, 2})}, {"C", Array(std::vector<float>(3))}};
  const Layout layout = make_monomials({problem, {{"block", 4}}});
  EXPECT_EQ(indices_in(layout, "sorted_P"), (Indices{2, 3, 1, 6, 5, 7}));
  const auto positions = layout.reorderings.at("sorted_C").positions.as<std::int32_t>();
  EXPECT_EQ(Indices(positions.begin(), positions.end()), (Indices{2, 1, 0}));
}

}  // namespace
}  // namespace clsweep

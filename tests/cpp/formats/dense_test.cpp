// SPDX-License-Identifier: BSD-3-Clause
#include "sparse/dense.hpp"

#include "reading.hpp"

namespace clsweep {
namespace {

Array dense_of(std::string_view content, ElementType type = ElementType::f32) {
  const fs::path path = fs::path(testing::TempDir()) / fmt::format("dense-{}", ::getpid());
  write_file(path, content);
  const std::shared_ptr<void> remover(nullptr, [&](void*) { fs::remove(path); });
  return read_dense(path, type);
}

std::vector<float> floats_of(const Array& array) {
  return {array.as<float>().begin(), array.as<float>().end()};
}

TEST(DenseOperand, IsRowMajor) {
  const Array array = dense_of(market("array real general\n2 3\n1\n4\n2\n5\n3\n6\n"));
  EXPECT_EQ(array.shape(), (Shape{2, 3}));
  EXPECT_EQ(floats_of(array), (std::vector<float>{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(floats_of(dense_of(market("array real skew-symmetric\n2 2\n7\n"))),
            (std::vector<float>{0, -7, 7, 0}));
}

TEST(DenseOperand, GivesAVectorAsOneColumnWithItsZeros) {
  for (const std::string& content :
       {market("coordinate real general\n3 1 2\n3 1 5\n1 1 4\n"),
        std::string("%%MatrixMarket vector coordinate real general\n3 2\n3 5\n1 4\n"),
        std::string("%%MatrixMarket vector array integer general\n3\n4\n0\n5\n")}) {
    EXPECT_EQ(dense_of(content).shape(), (Shape{3, 1}));
    EXPECT_EQ(floats_of(dense_of(content)), (std::vector<float>{4, 0, 5}));
  }
}

TEST(DenseOperand, RefusesWhatItCannotGive) {
  EXPECT_EQ(dense_of(market("array integer general\n1 1\n-3\n"), ElementType::i32).as<int>()[0],
            -3);
  for (const auto& [content, message] :
       {std::pair(market("array real general\n1 1\n1.5\n"), "found 1.5 at [0, 0]"),
        {market("coordinate real general\n50000 50000 0\n"), "found 50000 rows of 50000 elements"},
        {"0 1\n1 2\n", "found another format, expected a .npy"}}) {
    const std::string& file = content;
    const std::string refusal = refusal_of([&] { dense_of(file, ElementType::i32); });
    EXPECT_NE(refusal.find(message), std::string::npos) << refusal;
  }
}

}  // namespace
}  // namespace clsweep

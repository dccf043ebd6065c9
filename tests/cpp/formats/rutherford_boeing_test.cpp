// SPDX-License-Identifier: BSD-3-Clause
#include "reading.hpp"

namespace clsweep {
namespace {

/// `rest` starts at the type, which is on line 3.
std::string boeing(std::string_view rest) {
  return "A title\n3 1 1 1\n" + std::string(rest);
}

/// The values of a matrix of two rows and one column.
std::vector<double> two_values(std::string_view format, std::string_view line) {
  return matrix_of(boeing(fmt::format("rra 2 1 2 0\n(2I1) (2I1) {}\n13\n12\n{}\n", format, line)))
      .values;
}

TEST(RutherfordBoeing, ReadsValuesAsFortranDoes) {
  using Values = std::vector<double>;
  EXPECT_EQ(two_values("(2D8.2)", "-.15D+01-.25d-01"), (Values{-1.5, -0.025}));
  EXPECT_EQ(two_values("(2E8.2)", "0.15E 01 0.25+02"), (Values{1.5, 25}));
  EXPECT_EQ(two_values("(1P,2E8.1)", " 1.5E+00    25.0"), (Values{1.5, 2.5}));
  EXPECT_EQ(two_values("(-1P2F4.1)", " 1.5  25"), (Values{15, 25}));
  EXPECT_EQ(two_values("(2F4.2)", "1234-125"), (Values{12.34, -1.25}));
  EXPECT_EQ(two_values("( 2(1X, ES8.1E2) )", "  1.5E+00 -2.5E+00"), (Values{1.5, -2.5}));
  EXPECT_EQ(two_values("(G6.1)", "   1.5\n\n  -2.5"), (Values{1.5, -2.5}));
}

TEST(RutherfordBoeing, SplitsAtBlanksWhereTheColumnsAreNotKept) {
  EXPECT_EQ(two_values("(1P,4E20.12)", "15\t-2.5"), (std::vector<double>{15, -2.5}));
  EXPECT_EQ(two_values("(4E20.12)", "15\n2.5"), (std::vector<double>{15, 2.5}));
}

TEST(RutherfordBoeing, ExpandsEachSymmetry) {
  const auto of_type = [](std::string_view type, std::string_view values) {
    return matrix_of(
        boeing(fmt::format("{} 2 2 1\n(3I2) (1I2) (1I2)\n 1 2 2\n 2\n{}", type, values)));
  };
  EXPECT_EQ(of_type("iua", " 7"), (Csr{2, 2, {0, 0, 1}, {0}, {7}}));
  EXPECT_EQ(of_type("ISA", " 7"), (Csr{2, 2, {0, 1, 2}, {1, 0}, {7, 7}}));
  EXPECT_EQ(of_type("rha", " 7"), of_type("isa", " 7"));
  EXPECT_EQ(of_type("rza", " 7"), (Csr{2, 2, {0, 1, 2}, {1, 0}, {-7, 7}}));
  EXPECT_EQ(of_type("psa", ""), (Csr{2, 2, {0, 1, 2}, {1, 0}, {1, 1}}));
}

TEST(RutherfordBoeing, AssemblesElements) {
  const auto of_type = [](std::string_view type, int count, std::string_view values) {
    return matrix_of(boeing(fmt::format("{} 3 2 4 {}\n(3I2) (4I2) (9I2)\n 1 3 5\n 1 2 3 2\n{}\n",
                                        type, count, values)))
        .values;
  };
  EXPECT_EQ(of_type("iue", 8, " 1 2 3 4 5 6 7 8"), (std::vector<double>{1, 3, 2, 12, 6, 7, 5}));
  EXPECT_EQ(of_type("ise", 6, " 1 2 3 4 5 6"), (std::vector<double>{1, 2, 2, 9, 5, 5, 4}));
  EXPECT_EQ(of_type("ize", 2, " 1 2"), (std::vector<double>{-1, 1, 2, -2}));
  EXPECT_EQ(of_type("pse", 0, ""), std::vector<double>(7, 1));
}

TEST(RutherfordBoeing, TakesAnyTitleAndPassesOverRightHandSides) {
  for (const std::string title : {"", "# 1", "1 2 3 4", "% a", "# A note\n\nA title"}) {
    EXPECT_EQ(matrix_of(title + "\n4 1 1 1 1\nRUA 1 1 1 0\n(2I2) (1I2) (1F4.1) (1F4.1)\nF 1 0\n" +
                        " 1 2\n 1\n 2.5\n 9.0\n"),
              (Csr{1, 1, {0, 1}, {0}, {2.5}}));
  }
}

TEST(RutherfordBoeing, RefusesAFaultByItsLine) {
  const auto file = [](std::string_view sizes, std::string_view data) {
    return boeing(fmt::format("{}\n(3I2) (2I2) (1E8.1)\n{}", sizes, data));
  };
  const std::string_view plain = "rua 2 2 2 0";
  expect_refusals({
      {file("cua 2 2 2 0", ""), "m:3: found the type 'cua', which has complex values"},
      {file("rxa 2 2 2 0", ""), "m:3: found the type 'rxa', expected r, i, p or q"},
      {file("rre 2 2 2 4", ""), "m:3: found the type 'rre', whose rectangular elements"},
      {file("rsa 2 3 2 0", ""), "m:3: found 2 rows and 3 columns, expected a square matrix"},
      {file("rua 3000000000 2 2 0", ""), "m:3: found '3000000000', expected a row count"},
      {boeing("rua 2 2 2 0\n(3I2) (2I2) (I2,E8.1)\n"), "m:4: found the format '(I2,E8.1)'"},
      {boeing("rua 2 2 2 0\n(3I2) (2I2)\n"), "m:4: found '(3I2) (2I2)', expected the Fortran"},
      {file(plain, " 0 1 2\n"), "m:5: found '0', expected a first pointer of 1"},
      {file(plain, " 1 2 2\n"), "m:5: found '2', expected a last pointer of 3"},
      {file(plain, " 1 2 3\n 1 3\n"), "m:6: found '3', expected a row index from 1 to 2"},
      {file(plain, " 1 2 3\n 1 2 2\n"), "m:6: found '2', expected the end of the line after"},
      {file(plain, " 1 2 3\n 1 2\n 1.0E+00\n"), "m:7: found the end of the file after 1 values"},
      {file(plain, " 1 2 3\n 1 2\n 1.0E+00\n 2.5"), "m:8: found the end of the file inside"},
      {file(plain, " 1 2 3\n 1 2\n     NaN\n"), "m:7: found 'NaN', expected a finite value"},
      {file(plain, " 1 2 3\n 1 2\n      15\n"), "m:7: found '15', expected a value with a decimal"},
      {file(plain, " 1 2 3\n 1 2\n1\n2\n3\n"), "m:9: found '3', expected the end of the file"},
      {file("rza 2 2 2 0", " 1 2 3\n 1 2\n1\n"), "m:7: found the value 1 on the diagonal"},
      {file("rsa 2 2 2 0", " 1 2 3\n 2 1\n1\n1\n"), "m: found both entry (2, 1) and (1, 2)"},
      {file("rue 2 2 2 3", " 1 2 3\n 2 1\n"), "m:6: found elements of 2 values, expected the 3"},
  });
}

}  // namespace
}  // namespace clsweep

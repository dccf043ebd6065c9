// SPDX-License-Identifier: BSD-3-Clause
#include "reading.hpp"

namespace clsweep {
namespace {

using namespace std::string_literals;

constexpr std::string_view clean =
    "%%MatrixMarket matrix coordinate real general\n% note\n2 2 2\n1 2 -1.5\n2 1 4\n";

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char letter : text) {
    result += letter == from ? std::string(to) : std::string(1, letter);
  }
  return result;
}

std::string widened(std::string_view ascii, std::size_t unit_bytes, bool big_endian) {
  const std::string zeros(unit_bytes - 1, '\0');
  std::string result;
  for (const char letter : ascii) {
    result += big_endian ? zeros + letter : letter + zeros;
  }
  return result;
}

TEST(SavedText, ReadsLikeTheCleanFile) {
  const std::string text(clean);
  for (const std::string& saved : {
           text,
           "\xef\xbb\xbf" + text,
           "\xff\xfe" + widened(replaced(text, '\n', "\r\n"), 2, false),
           "\xfe\xff" + widened(text, 2, true),
           "\xff\xfe\0\0"s + widened(text, 4, false),
           "\0\0\xfe\xff"s + widened(text, 4, true),
           replaced(text, '\n', "\r"),
           replaced(text, '\n', "\r\r\n"),
           replaced(text, '\n', " \t\n\n  "),
           replaced(text, ' ', "\t"),
           replaced(text, ' ', "\xc2\xa0"),
           replaced(text, '-', "\xe2\x88\x92"),
           "%" + std::string(100'000, 'x') + "\n" + text,
           "\n# exported\n% by a script\n" + text,
           "%matrixmarket MATRIX Coordinate Real General by Zo\xeb\n2 2 2\n1 2 -1.5\n2 1 4"s,
           text + "\x1a",
       }) {
    EXPECT_EQ(matrix_of(saved), (Csr{2, 2, {0, 1, 2}, {1, 0}, {-1.5, 4}})) << saved;
  }
}

TEST(SavedText, KeepsASurrogatePairWhereverAReadEnds) {
  for (std::size_t length = 32'760; length < 32'770; ++length) {
    const std::string saved = "\xff\xfe" + widened(std::string(length, '%'), 2, false) +
                              "\x3d\xd8\0\xde"s + widened("\n" + std::string(clean), 2, false);
    ASSERT_EQ(matrix_of(saved), matrix_of(clean)) << length;
  }
}

TEST(SavedText, DoesNotDependOnWhereAReadEnds) {
  const std::string body = replaced(replaced(clean, '\n', "\r\n"), '-', "\xe2\x88\x92");
  for (std::size_t indent = 0; indent < 800; ++indent) {
    const std::string saved = std::string(indent, ' ') + body;
    ASSERT_EQ(matrix_of(saved), matrix_of(clean)) << indent;
    expect_refusals({{saved + "x", "m:6: found 'x'"}});
  }
}

TEST(SavedText, RefusesWhatIsNotText) {
  expect_refusals({
      {"\x01\x02\x1b[0m", "m: found binary data, expected Matrix Market, Rutherford-Boeing"},
      {widened(clean, 2, false), "m: found binary data"},
      {"\xff\xfe" + widened(clean, 2, false) + "x", "m: found a broken character"},
      {"\xff\xfe\0\xdc"s + widened(clean, 2, false), "m: found a broken character"},
      {market(std::string(20 << 20, 'x')), "m: found '%%MatrixMarket matrix xxxx"},
  });
}

/// A header, the 1 x 1 matrix [7] as OpenDwarfs text in one stored block, its CRC and its length.
std::string small_gzip() {
  return "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x17\0\xe8\xff"s + "1 1 1 1 0 0 0 0 0 1 0 7" +
         "\x2e\xa3\xcd\x19\x17\0\0\0"s;
}

TEST(Gzip, VerifiesItsChecksumAndItsEnd) {
  const std::string intact = small_gzip();
  EXPECT_EQ(matrix_of(intact), (Csr{1, 1, {0, 1}, {0}, {7}}));
  EXPECT_EQ(matrix_of(intact + std::string(9, '\0')), matrix_of(intact));
  std::string other_digit = intact;
  other_digit[intact.find('7')] = '8';
  expect_refusals({
      {other_digit, "m: found damaged gzip data (incorrect data check), expected an intact file"},
      {intact.substr(0, intact.size() - 1), "m: found a gzip stream that ends early"},
      {intact + "more", "m: found 'more' after the gzip stream"},
  });
}

}  // namespace
}  // namespace clsweep

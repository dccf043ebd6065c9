// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/excerpt.hpp"

#include <gtest/gtest.h>

namespace clsweep {
namespace {

TEST(Printable, KeepsVisibleText) {
  for (const char* text : {"", R"(C:\data\"Zoë's".mtx)", "行列 😀"}) {
    EXPECT_EQ(printable(text), text);
  }
}

TEST(Printable, EscapesControlAndMalformedBytes) {
  EXPECT_EQ(printable({"\0\n\x7f", 3}), R"(\x00\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x80\xe2\x80\x8b"), R"(\xc2\x80\xe2\x80\x8b)");
  EXPECT_EQ(printable("\xc0\xaf\xed\xa0\x80"), R"(\xc0\xaf\xed\xa0\x80)");
  EXPECT_EQ(printable("\xf4\x90\x80\x80é\xe2\x82"), R"(\xf4\x90\x80\x80é\xe2\x82)");
}

TEST(Printable, TellsAnEscapeFromItsSpelling) {
  EXPECT_NE(printable("\\xff\xfe"), printable("\xff\xfe"));
}

TEST(Excerpt, CutsBetweenCharacters) {
  const std::string start(47, 'x');
  EXPECT_EQ(excerpt(start + "éé"), "'" + start + "é...'");
}

}  // namespace
}  // namespace clsweep

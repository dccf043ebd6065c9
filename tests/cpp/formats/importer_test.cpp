// SPDX-License-Identifier: BSD-3-Clause
#include "reading.hpp"

namespace clsweep {
namespace {

using namespace std::string_literals;

bool content_needs_importer(std::string_view content) {
  const fs::path path = fs::path(testing::TempDir()) / fmt::format("importer-{}", ::getpid());
  write_file(path, content);
  const bool needed = needs_importer(path);
  fs::remove(path);
  return needed;
}

TEST(Importer, IsNeededForMatFilesAndOtherText) {
  for (const std::string& content :
       {"0 1\n1 2\n"s, "source,target\n0,1\n"s, "% sym unweighted\n1 2\n"s, "# Nodes: 2\n"s,
        "<html>\n"s, std::string(124, 'x') + "\0\1IM"s, std::string(124, 'x') + "\2\0MI"s}) {
    EXPECT_TRUE(content_needs_importer(content)) << content;
    EXPECT_NE(refusal_of([&] { matrix_of(content); }).find("clsweep convert"), std::string::npos);
  }
}

TEST(Importer, IsNotNeededForTheHostsOwnFormats) {
  for (const std::string& content :
       {market("array real general\n1 1\n7\n"), "1 1 1 1 0 0 0 0 0 1 0 7"s, "1, 3, 0\n0 0\n"s,
        "\x93NUMPY"s, "\x1f\x8b"s, "\1\2\3"s, ""s}) {
    EXPECT_FALSE(content_needs_importer(content)) << content;
  }
  EXPECT_FALSE(needs_importer("/no/such/file"));
}

}  // namespace
}  // namespace clsweep

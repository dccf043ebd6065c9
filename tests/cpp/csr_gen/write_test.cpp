// SPDX-License-Identifier: BSD-3-Clause
#include "sparse/write.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <string>

#include "arrays/archive_reader.hpp"
#include "sparse/write_zip.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

void write_matrix(const fs::path& path, const Csr& matrix) {
  MatrixWriter writer(path, format_of(path));
  writer.write(matrix);
  writer.commit();
}

class Write : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "csr_gen.XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { fs::remove_all(folder); }

  fs::path folder;
  const Csr matrix{3, 4, {0, 2, 2, 3}, {0, 3, 1}, {0.1, -2, 1e-300}};
};

TEST_F(Write, MatrixMarketCountsFromOneAndSkipsEmptyRows) {
  write_matrix(folder / "a.mtx", matrix);
  EXPECT_EQ(read_file(folder / "a.mtx"),
            "%%MatrixMarket matrix coordinate real general\n3 4 3\n1 1 0.1\n1 4 -2\n3 2 1e-300\n");
}

TEST_F(Write, OpenDwarfsTextStatesTheMeasuredStatistics) {
  write_matrix(folder / "a", matrix);
  EXPECT_EQ(read_file(folder / "a"),
            "1\n\n3\n4\n3\n250000\n25.000000\n1.000000\n0.816497\n"
            "0 2 2 3\n0 3 1\n0.1 -2 1e-300\n");
}

TEST_F(Write, NothingAppearsWithoutACommit) {
  MatrixWriter(folder / "a.csr", {}).write(matrix);
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Write, LibarchiveReadsPlainAndZip64Members) {
  const std::array members{StoredMember{"first", "head", "body"}, StoredMember{"empty", "", {}},
                           StoredMember{"last", "head only", {}}};
  for (const std::uint64_t zip64_from : {0U, 20U, 0xffffffffU}) {
    AtomicFile file(folder / "a.zip");
    write_zip(file, members, zip64_from);
    file.commit();

    const auto source = open_file(folder / "a.zip");
    ArchiveReader reader(*source, Packing::zip);
    for (const StoredMember& member : members) {
      ASSERT_EQ(reader.next_file(), member.name);
      EXPECT_EQ(reader.open_current()->take(100), member.header + std::string(member.body));
    }
    EXPECT_FALSE(reader.next_file());
  }
}

TEST(FileFormat, FollowsTheEnding) {
  EXPECT_EQ(format_of("csrmatrix_R1_N512_D5000_S01"), (FileFormat{MatrixSyntax::opendwarfs}));
  EXPECT_EQ(format_of("a.mtx/b.gz"), (FileFormat{MatrixSyntax::opendwarfs, true}));
  EXPECT_EQ(format_of("a.MTX.GZ"), (FileFormat{MatrixSyntax::matrix_market, true}));
  EXPECT_EQ(format_of("a.npz"), (FileFormat{MatrixSyntax::npz}));
  EXPECT_THROW(format_of("a.npz.gz"), Refusal);
  EXPECT_THROW(format_of("a.tar.gz"), Refusal);
}

TEST(FileFormat, ANameMayNotContradictTheEnding) {
  EXPECT_EQ(format_named("mtx", "a.txt"), (FileFormat{MatrixSyntax::matrix_market}));
  EXPECT_EQ(format_named("mtx", "a.gz"), (FileFormat{MatrixSyntax::matrix_market, true}));
  EXPECT_THROW(format_named("mtx", "a.npz"), Refusal);
  EXPECT_THROW(format_named("mtx.gz", "a.mtx"), Refusal);
  EXPECT_THROW(format_named("hdf5", "a"), Refusal);
}

}  // namespace
}  // namespace clsweep

// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/npy.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cmath>

#include "reading.hpp"
#include "sparse/dense.hpp"

namespace clsweep {
namespace {

using namespace std::string_literals;

std::string doubles(const Shape& shape, std::vector<double> values) {
  return npy_header("=f8", shape).append(Array(std::move(values)).bytes());
}

template <typename T>
std::vector<T> elements_of(const Array& array) {
  return {array.as<T>().begin(), array.as<T>().end()};
}

class Npy : public testing::Test {
 protected:
  void TearDown() override { fs::remove(path()); }

  static fs::path path() {
    return fs::path(testing::TempDir()) / fmt::format("clsweep-npy-test-{}", ::getpid());
  }

  static Array read(std::string_view content, ElementType type) {
    write_file(path(), content);
    return read_dense(path(), type);
  }

  /// Without the file's name.
  static std::string refusal(std::string_view content, ElementType type) {
    return refusal_of([&] { read(content, type); }).erase(0, path().string().size());
  }
};

TEST_F(Npy, MapsWhatItWrote) {
  write_npy(path(), Array(std::vector<float>{1, 2, 3, 4, 5, 6}).reshaped({2, 3}));
  const Array mapped = map_npy(path());
  EXPECT_EQ(mapped.shape(), (Shape{2, 3}));
  EXPECT_EQ(elements_of<float>(mapped), (std::vector<float>{1, 2, 3, 4, 5, 6}));
}

TEST_F(Npy, ConvertsOrderByteOrderAndTypeButDoesNotMapThem) {
  std::string header = npy_header(">i2", {2, 1, 2});
  header.replace(header.find("False"), 5, "True ");
  const Array array = read(header + "\0\1\0\2\1\0\xff\xff"s, ElementType::f32);
  EXPECT_EQ(array.shape(), (Shape{2, 1, 2}));
  EXPECT_EQ(elements_of<float>(array), (std::vector<float>{1, 256, 2, -1}));
  EXPECT_THROW(map_npy(path()), Refusal);
}

TEST_F(Npy, NamesAnElementThatTheTypeCannotHold) {
  EXPECT_EQ(refusal(doubles({2, 2}, {0, 0, 1e39, 0}), ElementType::f32),
            ": found 1e+39 at [1, 0], expected a finite value that f32 can hold (up to 3.4e38; "
            "f64 holds more)");
  EXPECT_EQ(refusal(doubles({2}, {1, std::nan("")}), ElementType::f64),
            ": found nan at [1], expected a finite value that f64 can hold (up to 1.8e308)");
  for (const double value : {-1.0, 0.5, 256.0}) {
    EXPECT_EQ(refusal(doubles({1}, {value}), ElementType::u8),
              fmt::format(": found {} at [0], expected a whole number from 0 to 255 (the range "
                          "of u8)",
                          value));
  }
}

TEST(NpyMatrix, StoresEveryElement) {
  EXPECT_EQ(matrix_of(doubles({2, 2}, {1, 0, 3, 4})),
            (Csr{2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, 0, 3, 4}}));
}

TEST(NpyMatrix, RefusesWhatIsNoRealMatrix) {
  expect_refusals({
      {doubles({2}, {1, 2}), "m: found the shape (2,), expected the two dimensions of a matrix"},
      {doubles({2, 2}, {1}), "m: found data that ends early, after 8 bytes, expected 32"},
      {doubles({1, 1}, {1}) + "more", "m: found 'more' after the array"},
      {doubles({65536, 65536}, {}), "m: found the shape (65536, 65536), expected at most"},
      {doubles({1, 1}, {1}).substr(0, 20), "m: found the end of the file, expected the rest"},
      {npy_header("<c8", {1, 1}), "m: found complex values of type '<c8', expected real numbers"},
      {npy_header("|O", {1, 1}), "m: found pickled Python objects"},
  });
}

/// A file of one byte of data, whose header is `dictionary`.
std::string with_header(const std::string& dictionary) {
  return "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + '\7';
}

TEST(NpyHeader, IsAnySpellingOfItsDictionary) {
  for (const char* dictionary :
       {"{'descr':'u1','fortran_order':False,'shape':(1,1)}",
        "{'shape': (1L, 1L,), 'descr': '<u1', 'fortran_order': True, }\n",
        R"({ "descr" : "|i1", "shape": ( 1, 1 ), "fortran_order": False})"}) {
    EXPECT_EQ(matrix_of(with_header(dictionary)), (Csr{1, 1, {0, 1}, {0}, {7}})) << dictionary;
  }
}

TEST(NpyHeader, RefusesOtherEntries) {
  const std::string start = "{'descr': '|u1', 'fortran_order': False";
  expect_refusals({
      {with_header(start + "}"), "m: found the header"},
      {with_header(start + ", 'shape': (1, 1), 'unit': 3}"), "m: found the header"},
      {with_header(start + ", 'shape': (1, 1)} 3"), "m: found the header"},
      {with_header(start + ", 'shape': (1, -1)}"), "m: found '-1' in the header"},
      {with_header(start + ", 'shape': (0 1,)}"), "m: found '0 1' in the header"},
      {with_header(start + ", 'shape': (1,, 1)}"), "m: found '' in the header"},
      {with_header(start + ", 'shape': (2147483648,)}"), "m: found '2147483648' in the header"},
      {with_header("{'descr': [('a', '|u1')]}"), "m: found a structured array"},
  });
}

TEST(FreeMemory, BoundsWhatAHeaderMayClaim) {
  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_AS, &before), 0);
  const rlimit lowered{std::min(before.rlim_cur, rlim_t{4} << 30), before.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_AS, &lowered), 0);
  expect_refusals({
      {doubles({40000, 40000}, {}), "m: an array of shape (40000, 40000) needs 19.2 GB of memory"},
      {market("coordinate real general\n9 9 1000000000\n"),
       "m:2: a matrix of 9 rows and 1000000000 entries needs 28.0 GB of memory"},
      {"1\n2000000000 1 0", "m:2: a matrix of 2000000000 rows and 0 entries needs 8.0 GB"},
  });
  EXPECT_EQ(::setrlimit(RLIMIT_AS, &before), 0);
}

}  // namespace
}  // namespace clsweep

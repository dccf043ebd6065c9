// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <functional>
#include <new>

#include "arrays/excerpt.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

struct PackingFacts {
  std::string_view name;
  std::size_t magic_offset;
  std::string_view magic;
  int (*enable)(archive*);
};

/// The rows are in the order of Packing.
constexpr std::array<PackingFacts, 5> packing_facts{{
    {"tar", 257, "ustar", archive_read_support_format_tar},
    {"zip", 0, "PK\x03\x04", archive_read_support_format_zip_streamable},
    {"bzip2", 0, "BZh", archive_read_support_filter_bzip2},
    {"xz", 0, "\xfd\x37zXZ", archive_read_support_filter_xz},
    {"zstd", 0, "\x28\xb5\x2f\xfd", archive_read_support_filter_zstd},
}};

const PackingFacts& facts_of(Packing packing) {
  return packing_facts.at(static_cast<std::size_t>(packing));
}

bool has_magic(Source& source, Packing packing) {
  const PackingFacts& facts = facts_of(packing);
  const std::size_t end = facts.magic_offset + facts.magic.size();
  const std::string_view start = source.peek(end);
  return start.size() == end && start.ends_with(facts.magic);
}

}  // namespace

std::optional<Packing> packing_of(Source& source) {
  for (const Packing packing : {Packing::zip, Packing::xz, Packing::zstd}) {
    if (has_magic(source, packing)) {
      return packing;
    }
  }
  // A tar header is padded with zeros, unlike a text that says "mustard" in the wrong place.
  if (has_magic(source, Packing::tar) && source.peek(512).find('\0') != std::string_view::npos) {
    return Packing::tar;
  }
  // bzip2 is tried last, because the name that starts a tar file may begin with its three letters.
  return has_magic(source, Packing::bzip2) ? std::optional(Packing::bzip2) : std::nullopt;
}

ArchiveReader::ArchiveReader(Source& source, Packing packing)
    : source_(source), packing_(packing), handle_(archive_read_new(), archive_read_free) {
  if (!handle_) {
    throw std::bad_alloc();
  }
  // A mere warning means that libarchive would run an external program.
  if (facts_of(packing).enable(handle_.get()) != ARCHIVE_OK) {
    refuse("{}: found {} data, which the installed libarchive cannot unpack, expected gzip",
           source.name(), facts_of(packing).name);
  }
  if (!holds_files(packing)) {
    archive_read_support_format_raw(handle_.get());
    archive_read_support_format_empty(handle_.get());
  }
  const auto supply = [](archive*, void* self, const void** bytes) -> la_ssize_t {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      reader.input_ = reader.source_.take(1 << 16);
    } catch (...) {  // An exception must not unwind through C.
      reader.source_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
    *bytes = reader.input_.data();
    return static_cast<la_ssize_t>(reader.input_.size());
  };
  if (archive_read_open(handle_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) {
    fail();
  }
}

std::optional<std::string> ArchiveReader::next_file() {
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_EOF && !source_failure_) {
      return std::nullopt;
    }
    // Warnings concern names that the locale cannot spell and attributes that we do not use.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
      fail();
    }
    if (archive_entry_filetype(entry) == AE_IFREG) {
      const char* path = archive_entry_pathname(entry);
      current_path_ = path != nullptr ? path : "?";
      return current_path_;
    }
  }
}

std::size_t ArchiveReader::read(char* into, std::size_t count) {
  const la_ssize_t got = archive_read_data(handle_.get(), into, count);
  if (got < 0 || source_failure_) {
    fail();
  }
  return static_cast<std::size_t>(got);
}

std::unique_ptr<Source> ArchiveReader::open_current() {
  constexpr std::size_t longest_path = 200;
  return source_from(
      fmt::format("{}({})", source_.name(), printable(current_path_.substr(0, longest_path))),
      std::bind_front(&ArchiveReader::read, this));
}

void ArchiveReader::fail() const {
  if (source_failure_) {
    std::rethrow_exception(source_failure_);
  }
  const char* error = archive_error_string(handle_.get());
  const std::string_view cause = error != nullptr ? error : "it ends early";
  refuse("{}: found damaged {} data ({}), expected an intact file", source_.name(),
         facts_of(packing_).name, printable(cause.substr(0, cause.find('\n'))));
}

}  // namespace clsweep

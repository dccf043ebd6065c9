// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/archive_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <new>
#include <stdexcept>

namespace clsweep {

ArchiveWriter::ArchiveWriter(AtomicFile& file, Format format)
    : file_(&file), handle_(archive_write_new(), archive_write_free) {
  archive* handle = handle_.get();
  if (handle == nullptr) {
    throw std::bad_alloc();
  }
  const char* options = format == Format::zip64 ? "compression=store,zip64" : "compression=store";
  if (format == Format::gzip) {
    options = "compression-level=1,!timestamp";  // Higher levels gain little on random digits.
    check(archive_write_add_filter_gzip(handle) == ARCHIVE_OK);
  }
  const auto deliver = [](archive*, void* self, const void* bytes, std::size_t size) {
    auto& writer = *static_cast<ArchiveWriter*>(self);
    try {
      if (writer.file_ != nullptr && !writer.file_failure_) {
        writer.file_->write({static_cast<const char*>(bytes), size});
      }
    } catch (...) {  // An exception must not unwind through C, so check() throws it later.
      writer.file_failure_ = std::current_exception();
    }
    return static_cast<la_ssize_t>(size);
  };
  check((format == Format::gzip ? archive_write_set_format_raw(handle)
                                : archive_write_set_format_zip(handle)) == ARCHIVE_OK);
  check(archive_write_set_options(handle, options) == ARCHIVE_OK);
  // Without blocks, the end of the file is not padded.
  check(archive_write_set_bytes_per_block(handle, 0) == ARCHIVE_OK);
  check(archive_write_open(handle, this, nullptr, deliver, nullptr) == ARCHIVE_OK);
}

void ArchiveWriter::start_member(const std::string& name, std::uint64_t size) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) {
    throw std::bad_alloc();
  }
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  check(archive_write_header(handle_.get(), entry.get()) == ARCHIVE_OK);
}

void ArchiveWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {  // libarchive takes at most 2 GiB in one call.
    const la_ssize_t written = archive_write_data(handle_.get(), bytes.data(), bytes.size());
    check(written > 0);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void ArchiveWriter::finish() {
  check(archive_write_close(handle_.get()) == ARCHIVE_OK);
}

void ArchiveWriter::check(bool succeeded) const {
  if (file_failure_) {
    std::rethrow_exception(file_failure_);
  }
  if (!succeeded) {
    const char* cause = archive_error_string(handle_.get());
    throw std::runtime_error(std::string("libarchive: ") + (cause ? cause : "cannot write"));
  }
}

}  // namespace clsweep

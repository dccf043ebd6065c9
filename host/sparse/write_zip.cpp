// SPDX-License-Identifier: LGPL-2.1-only
// The records are those of PKWARE's APPNOTE.TXT, section 4.3.
#include "sparse/write_zip.hpp"

#include <zlib.h>

#include "sparse/write_little_endian.hpp"

namespace clsweep {
namespace {

constexpr std::uint64_t see_zip64 = 0xffffffff;
constexpr std::uint64_t plain_version = 20;
constexpr std::uint64_t zip64_version = 45;
constexpr std::uint64_t first_of_january_1980 = 0x21;

std::string u16(std::uint64_t value) {
  return little_endian(value, 2);
}

std::string u32(std::uint64_t value) {
  return little_endian(value, 4);
}

std::string u64(std::uint64_t value) {
  return little_endian(value, 8);
}

uLong crc_after(uLong crc, std::string_view bytes) {
  // Given a null pointer, as an empty vector has, zlib would start over.
  return bytes.empty() ? crc
                       : crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// What a member's two headers say about it.
struct Entry {
  std::string name;
  std::uint64_t size;
  std::uint64_t offset;
  uLong crc;
  bool is_zip64;

  std::string local_header() const {
    const std::string extra = zip64_extra(u64(size) + u64(size));
    return "PK\3\4" + common_fields(extra) + name + extra;
  }

  std::string directory_header() const {
    const std::string extra = zip64_extra(u64(size) + u64(size) + u64(offset));
    const std::string no_comment_disk_or_attributes(10, '\0');
    return "PK\1\2" + u16(zip64_version) + common_fields(extra) + no_comment_disk_or_attributes +
           u32(is_zip64 ? see_zip64 : offset) + name + extra;
  }

  std::string common_fields(const std::string& extra) const {
    const std::string no_flags_compression_or_time(6, '\0');
    const std::string short_size = u32(is_zip64 ? see_zip64 : size);
    return u16(is_zip64 ? zip64_version : plain_version) + no_flags_compression_or_time +
           u16(first_of_january_1980) + u32(crc) + short_size + short_size + u16(name.size()) +
           u16(extra.size());
  }

  std::string zip64_extra(const std::string& fields) const {
    constexpr std::uint64_t tag = 1;
    return is_zip64 ? u16(tag) + u16(fields.size()) + fields : "";
  }
};

std::string zip64_end_records(std::size_t members, std::uint64_t directory_size,
                              std::uint64_t directory_offset) {
  const std::string first_disk = u32(0);
  const std::string record = u16(zip64_version) + u16(zip64_version) + first_disk + first_disk +
                             u64(members) + u64(members) + u64(directory_size) +
                             u64(directory_offset);
  const std::string locator = first_disk + u64(directory_offset + directory_size) + u32(1);
  return "PK\6\6" + u64(record.size()) + record + "PK\6\7" + locator;
}

std::string end_record(std::size_t members, std::uint64_t directory_size,
                       std::uint64_t directory_offset) {
  const std::string first_disk = u16(0);
  const std::string no_comment = u16(0);
  return "PK\5\6" + first_disk + first_disk + u16(members) + u16(members) + u32(directory_size) +
         u32(directory_offset) + no_comment;
}

}  // namespace

void write_zip(AtomicFile& file, std::span<const StoredMember> members, std::uint64_t zip64_from) {
  std::string directory;
  std::uint64_t offset = 0;
  for (const StoredMember& member : members) {
    const std::uint64_t size = member.header.size() + member.body.size();
    const Entry entry{member.name, size, offset,
                      crc_after(crc_after(0, member.header), member.body),
                      size >= zip64_from || offset >= zip64_from};
    const std::string local_header = entry.local_header();
    file.write(local_header + member.header);
    file.write(member.body);
    directory += entry.directory_header();
    offset += local_header.size() + size;
  }
  file.write(directory);
  const bool is_zip64 = offset >= zip64_from;
  if (is_zip64) {
    file.write(zip64_end_records(members.size(), directory.size(), offset));
  }
  file.write(end_record(members.size(), directory.size(), is_zip64 ? see_zip64 : offset));
}

}  // namespace clsweep

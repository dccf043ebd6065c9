// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/write_zip.hpp"

#include "arrays/archive_writer.hpp"

namespace clsweep {

void write_zip(AtomicFile& file, std::span<const StoredMember> members, std::uint64_t zip64_from) {
  std::uint64_t total = 0;
  for (const StoredMember& member : members) {
    total += member.header.size() + member.body.size();
  }
  using enum ArchiveWriter::Format;
  ArchiveWriter archive(file, total >= zip64_from ? zip64 : zip);
  for (const StoredMember& member : members) {
    archive.start_member(member.name, member.header.size() + member.body.size());
    archive.write(member.header);
    archive.write(member.body);
  }
  archive.finish();
}

}  // namespace clsweep

#include "clgauge/spec/zip_archive.hpp"

#include <zip.h>

#include "clgauge/base/error.hpp"

namespace clgauge {

zip_archive::zip_archive(const std::filesystem::path& path)
    : archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!archive_) throw input_error("it is not a zip archive, or is cut short");
}

std::vector<std::string> zip_archive::members() const {
  std::vector<std::string> names;
  for (zip_int64_t at = 0; at < zip_get_num_entries(archive_.get(), 0); ++at) {
    if (const char* name = zip_get_name(archive_.get(), at, 0)) names.emplace_back(name);
  }
  return names;
}

std::size_t zip_archive::size_of(const std::string& member) const {
  zip_stat_t facts;
  if (zip_stat(archive_.get(), member.c_str(), 0, &facts) != 0) throw input_error(zip_strerror(archive_.get()));
  return facts.size;
}

void zip_archive::read(const std::string& member, std::size_t offset, std::span<std::byte> into) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(archive_.get(), member.c_str(), 0),
                                                                zip_fclose);
  if (!file) throw input_error(zip_strerror(archive_.get()));
  std::vector<std::byte> skipped(offset + 1);
  if (zip_fread(file.get(), skipped.data(), offset) < 0 ||
      zip_fread(file.get(), into.data(), into.size()) != std::ssize(into) ||
      zip_fread(file.get(), skipped.data(), 1) < 0)
    throw input_error("it is damaged or cut short");
}

}  // namespace clgauge

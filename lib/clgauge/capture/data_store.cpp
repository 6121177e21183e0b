#include "clgauge/capture/data_store.hpp"

#include <fmt/format.h>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

/// The kernel files and their sources are written last.
constexpr std::size_t spared_on_disk = 32 * mebi;

}  // namespace

void data_store::require_below_limit(std::size_t bytes) const {
  if (bytes <= limit_) return;
  throw std::runtime_error(
      fmt::format("its data would pass the limit of {}; raise --data-limit, or choose with --filter",
                  format_bytes(static_cast<double>(limit_))));
}

data_store::handle data_store::add(std::string_view contents) {
  const auto name = fmt::format("data/{:.20}.bin", fingerprint(contents));
  if (auto known = files_[name].lock()) return known;
  require_below_limit(bytes_ + contents.size());
  if (std::filesystem::space(capture_).available < contents.size() + spared_on_disk)
    throw std::runtime_error("the disk has no room for its data");
  std::filesystem::create_directory(capture_ / "data");
  replace_file(capture_ / name, contents);
  bytes_ += contents.size();
  handle made(new std::string(name), [this, size = contents.size()](const std::string* path) {
    if (std::error_code ignored; !kept_ && std::filesystem::remove(capture_ / *path, ignored)) bytes_ -= size;
    delete path;
  });
  files_[name] = made;
  return made;
}

}  // namespace clgauge

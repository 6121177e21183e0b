#include "clgauge/verify/array_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header = 64 * kibi;
/// In the order of scalar_type.
constexpr std::array<std::string_view, 11> type_codes{"|i1", "|u1", "<i2", "<u2", "<i4", "<u4",
                                                      "<i8", "<u8", "<f2", "<f4", "<f8"};

/// The text between `open` and `close` in the value of `key`, in the header's Python dictionary.
std::string_view field(std::string_view header, std::string_view key, char open, std::string_view close) {
  const auto named = header.find(fmt::format("'{}'", key));
  const auto first = named == std::string_view::npos ? named : header.find(open, named + key.size() + 2);
  const auto last = first == std::string_view::npos ? first : header.find_first_of(close, first + 1);
  if (last == std::string_view::npos) throw input_error(fmt::format("its header has no '{}'", key));
  return header.substr(first + 1, last - first - 1);
}

}  // namespace

npy_header parse_npy_header(std::string_view start) {
  if (!start.starts_with(magic) || start.size() < 12) throw input_error("it is not a .npy file");
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (auto at = length_bytes; at-- > 0;) length = length * 256 + static_cast<unsigned char>(start[8 + at]);
  npy_header result;
  result.data_offset = 8 + length_bytes + length;
  if (result.data_offset > start.size()) throw input_error("its header is cut short, or over the limit of 64 KiB");
  const auto header = start.substr(8 + length_bytes, length);

  const auto code = field(header, "descr", '\'', "'");
  const auto* known = std::ranges::find(type_codes, code);
  if (known == type_codes.end())
    throw input_error(fmt::format("its type '{}' is not a little-endian integer or float", code));
  result.type = static_cast<scalar_type>(known - type_codes.begin());
  if (trimmed(field(header, "fortran_order", ':', ",}")) != "False") {
    throw input_error("it is in Fortran order; save numpy.ascontiguousarray(array)");
  }
  for (auto extents = field(header, "shape", '(', ")"); !trimmed(extents).empty();) {
    const auto comma = std::min(extents.find(','), extents.size());
    const auto digits = trimmed(extents.substr(0, comma));
    std::size_t extent = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), extent);
    if (extent == 0 || extent > max_elements / result.elements)
      throw input_error("its shape is empty, unreadable or over the limit of 1024G elements");
    result.elements *= extent;
    extents.remove_prefix(std::min(comma + 1, extents.size()));
  }
  return result;
}

array_file::array_file(std::filesystem::path path, scalar_type type, std::size_t elements, const std::string& origin)
    : path_(std::move(path)), holds_(fmt::format("{}[{}]", name_of(type), elements)) {
  try {
    const auto size = size_of_file(path_);
    std::string start(std::min(size, max_header), '\0');
    if (!std::ifstream(path_, std::ios::binary).read(start.data(), std::ssize(start)))
      throw input_error("it cannot be read");
    if (lower_case(path_.extension().string()) == ".npz")
      throw input_error(
          "it is an archive of several arrays; save the one that you mean with numpy.save, as a .npy file");
    if (lower_case(path_.extension().string()) == ".npy") {
      const auto header = parse_npy_header(start);
      if (header.type != type || header.elements != elements) {
        throw input_error(fmt::format("it holds {}[{}], but the buffer is {}[{}]", name_of(header.type),
                                      header.elements, name_of(type), elements));
      }
      offset_ = header.data_offset;
    }
    if (size - offset_ != elements * size_of(type)) {
      throw input_error(fmt::format("it has {} bytes of data, but {}[{}] takes {}", size - offset_, name_of(type),
                                    elements, elements * size_of(type)));
    }
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}: {}", origin, path_.string(), error.what()));
  }
}

std::string array_file::identity() const {
  return fmt::format("{} {}@{}", holds_, path_.string(),
                     std::filesystem::last_write_time(path_).time_since_epoch().count());
}

void array_file::read(std::span<std::byte> into) const {
  std::ifstream file(path_, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset_)).read(reinterpret_cast<char*>(into.data()), std::ssize(into))) {
    throw input_error(fmt::format("cannot read {}", path_.string()));
  }
}

}  // namespace clgauge

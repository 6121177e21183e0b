#include "clgauge/spec/array_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/spec/npy_conversion.hpp"
#include "clgauge/spec/parts.hpp"
#include "clgauge/spec/zip_archive.hpp"

namespace clgauge {
namespace {

std::string extension_of(const array_source& source) { return lower_case(source.path.extension().string()); }

std::string member_for(const array_source& source, const zip_archive& archive) {
  auto names = archive.members();
  if (std::ranges::contains(names, source.member + ".npy")) return source.member + ".npy";
  if (names.size() == 1 && !source.named) return names[0];
  for (auto& name : names) name = std::filesystem::path(name).stem().string();
  throw input_error(fmt::format("it has no array '{}'; name one of {} as in \"{}:NAME\"", source.member,
                                fmt::join(names, ", "), source.path.filename().string()));
}

std::string type_of(const argument& buffer) { return buffer.layout ? "struct" : name_of(buffer.type); }

}  // namespace

std::string with_numbers(std::string text, const number_table& numbers) {
  for (const auto& [name, value] : numbers)
    text = replaced(text, fmt::format("{{{}}}", name), fmt::format("{:.15g}", value));
  return text;
}

template <typename Step>
auto array_file::naming_errors(Step step) const {
  try {
    return step();
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}: {}", origin_, source_.path.string(), error.what()));
  }
}

array_file::array_file(array_source source, const argument& buffer, const number_table& numbers, std::string origin)
    : source_(std::move(source)), buffer_(buffer), origin_(std::move(origin)) {
  if (source_.contents) {
    bytes_ = source_.contents->size();
    return;
  }
  if (std::error_code unknown; !std::filesystem::exists(source_.path, unknown))
    source_.path = with_numbers(source_.path.string(), numbers);
  source_.member = with_numbers(source_.member, numbers);
  naming_errors([&] {
    bytes_ = size_of_file(source_.path);
    if (extension_of(source_) == ".npz") {
      const zip_archive archive(source_.path);
      source_.member = member_for(source_, archive);
      bytes_ = archive.size_of(source_.member);
    } else if (extension_of(source_) != ".npy") {
      return;
    }
    // Only a large structured type has a long header.
    std::string start(std::min(bytes_, 4 * kibi), '\0');
    read_stored(0, std::as_writable_bytes(std::span(start)));
    if (start.find('\n', 12) == std::string::npos) {
      start.resize(std::min(bytes_, max_npy_header));
      read_stored(0, std::as_writable_bytes(std::span(start)));
    }
    const auto& header = header_.emplace(parse_npy_header(start));
    bytes_ -= header.data_offset;
    if (bytes_ != header.items * header.item.size)
      throw input_error(
          fmt::format("it has {} bytes of data, but its shape takes {}", bytes_, header.items * header.item.size));
  });
}

void array_file::read_stored(std::size_t offset, std::span<std::byte> into) const {
  if (extension_of(source_) == ".npz") return zip_archive(source_.path).read(source_.member, offset, into);
  std::ifstream file(source_.path, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(into.data()), std::ssize(into)))
    throw input_error("it cannot be read");
}

std::size_t array_file::length() const {
  if (!buffer_.type_name.empty()) {
    if (!header_) naming_errors([] { throw input_error("a raw file of structs needs `sizes`"); });
    const auto& header = header_.value();
    return header.is_structured() || header.shape.empty() ? header.items : header.shape[0];
  }
  const auto element = buffer_.element();
  const auto count = naming_errors([&] {
    return header_ ? static_cast<std::size_t>(npy_conversion(*header_, element).elements()) : bytes_ / element.size;
  });
  return std::max<std::size_t>(count, 1);
}

void array_file::require(std::size_t count) const {
  const auto element = buffer_.element();
  naming_errors([&] {
    if (!header_ && bytes_ != count * element.size) {
      throw input_error(fmt::format("it has {} bytes of data, but {}[{}] takes {}", bytes_, type_of(buffer_), count,
                                    count * element.size));
    }
    if (!header_ || npy_conversion(*header_, element).elements() == static_cast<double>(count)) return;
    throw input_error(
        fmt::format("it holds {}[{}], but the buffer is {}[{}]; for a file for each size, put {{n}} in its name",
                    header_->is_structured() ? "struct" : name_of(header_->item.arithmetic().value_or(value_type{})),
                    header_->items, type_of(buffer_), count));
  });
}

std::string array_file::identity() const {
  if (source_.contents) {
    digest contents;
    contents.add(0, *source_.contents);
    return contents.hex();
  }
  return fmt::format("{}:{}@{}", source_.path.string(), source_.member,
                     std::filesystem::last_write_time(source_.path).time_since_epoch().count());
}

void array_file::read(std::span<std::byte> into, role use) const {
  naming_errors([&] {
    if (source_.contents) {
      std::ranges::copy(*source_.contents, into.begin());
      return;
    }
    if (!header_) return read_stored(0, into);
    const auto read_as = [&](const record& element, std::span<std::byte> target) {
      const npy_conversion conversion(*header_, element);
      if (conversion.is_identity()) return read_stored(header_->data_offset, target);
      std::vector<std::byte> data(bytes_);
      read_stored(header_->data_offset, data);
      conversion.run(std::move(data), target, use == role::input);
    };
    if (!buffer_.image.normalized || !is_floating(header_->item.fields[0].type))
      return read_as(buffer_.element(), into);
    const array_part pixels(buffer_, nullptr);
    std::vector<std::byte> values(pixels.bytes_in(into.size()));
    read_as(record::of(pixels.type), values);
    pixels.insert(values, into);
  });
}

}  // namespace clgauge

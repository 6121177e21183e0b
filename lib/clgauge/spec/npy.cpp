#include "clgauge/spec/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_item_bytes = 16 * mebi;
constexpr int max_header_depth = 32;

/// A Python literal: a word or a string, or the items between brackets. A dictionary's are its keys and values in turn.
struct literal {
  std::string text;
  std::vector<literal> items;
  bool is_list = false;
};

literal parse_literal(std::string_view& rest, int depth) {
  const auto skip = [&] { rest.remove_prefix(std::min(rest.find_first_not_of(" \n,:"), rest.size())); };
  skip();
  if (rest.empty() || depth > max_header_depth) throw input_error("its header is unreadable");
  literal parsed;
  if (std::string_view("([{").contains(rest[0])) {
    parsed.is_list = true;
    rest.remove_prefix(1);
    for (skip(); rest.find_first_of(")]}") != 0; skip()) parsed.items.push_back(parse_literal(rest, depth + 1));
    rest.remove_prefix(1);
    return parsed;
  }
  const bool quoted = rest[0] == '\'' || rest[0] == '"';
  const auto end = quoted ? rest.find(rest[0], 1) : rest.find_first_of(" ,:)]}");
  if (end == std::string_view::npos || end == 0) throw input_error("its header is unreadable");
  parsed.text = quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest.remove_prefix(quoted ? end + 1 : end);
  return parsed;
}

const literal& value_of(const literal& dictionary, std::string_view key) {
  for (std::size_t at = 0; at + 1 < dictionary.items.size(); at += 2) {
    if (dictionary.items[at].text == key) return dictionary.items[at + 1];
  }
  throw input_error(fmt::format("its header has no '{}'", key));
}

std::size_t number_in(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::size_t count_of(const literal& shape, std::size_t limit) {
  std::size_t count = 1;
  for (const auto& each : shape.items) {
    const auto extent = number_in(each.text);
    if (extent == 0 || extent > limit / count)
      throw input_error(fmt::format("its shape is empty, unreadable or over the limit of {} elements", limit));
    count *= extent;
  }
  return count;
}

class item_reader {
 public:
  explicit item_reader(npy_header& header) : header_(header) {}

  /// Adds a type at the end of the item.
  void add(const literal& type, const std::string& name) {
    if (!type.is_list) return add_scalars(type.text, name);
    for (const auto& field : type.items) {
      if (field.items.size() < 2) throw input_error("its structured type is unreadable");
      // A field may have a title before its name.
      const auto& own = field.items[0].items.empty() ? field.items[0].text : field.items[0].items.back().text;
      for (auto count = field.items.size() > 2 ? count_of(field.items[2], max_item_bytes) : 1; count > 0; --count) {
        const auto before = header_.item.size;
        add(field.items[1], name.empty() ? own : fmt::format("{}.{}", name, own));
        if (header_.item.size == before) break;
      }
    }
  }

 private:
  void add_scalars(const std::string& code, const std::string& name) {
    auto& item = header_.item;
    const char kind = code.size() > 2 ? code[1] : '?';
    const auto bytes = number_in(std::string_view(code).substr(std::min<std::size_t>(2, code.size())));
    if (bytes > max_item_bytes - item.size) throw input_error("its items are over the limit of 16 MiB");
    const auto start = std::exchange(item.size, item.size + bytes);
    if (kind == 'V') return;
    const auto width = kind == 'c' ? bytes / 2 : bytes;
    const bool floating = kind == 'f' || kind == 'c';
    if (!std::has_single_bit(width) || width > 8 || (floating ? width < 2 : kind != 'i' && kind != 'u' && kind != 'b'))
      throw input_error(
          fmt::format("its type '{}' is no integer, float, complex number or bool that OpenCL has", code));
    auto field = std::ranges::find(item.fields, name, &record::field::name);
    if (field == item.fields.end()) {
      const auto type = floating
                            ? static_cast<scalar_type>(static_cast<int>(scalar_type::f16) + std::countr_zero(width) - 1)
                            : integer_type(width, kind == 'i');
      field = item.fields.insert(field, {name, type});
      header_.big_endian.push_back(code[0] == '>');
    }
    if (size_of(field->type) != width) throw input_error("its structured type is unreadable");
    for (auto offset = start; offset < item.size; offset += width) field->offsets.push_back(offset);
  }

  npy_header& header_;
};

}  // namespace

npy_header parse_npy_header(std::string_view start) {
  if (!start.starts_with(magic) || start.size() < 12) throw input_error("it is not a .npy file");
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (auto at = length_bytes; at-- > 0;) length = length * 256 + static_cast<unsigned char>(start[8 + at]);
  npy_header result;
  result.data_offset = 8 + length_bytes + length;
  if (result.data_offset > start.size()) throw input_error("its header is cut short, or over the limit of 1 MiB");
  auto text = start.substr(8 + length_bytes, length);
  const auto header = parse_literal(text, 0);
  item_reader(result).add(value_of(header, "descr"), "");
  if (result.item.fields.empty()) throw input_error("its type holds no numbers");
  result.fortran_order = value_of(header, "fortran_order").text == "True";
  result.items = count_of(value_of(header, "shape"), max_elements / result.item.size * 8);
  for (const auto& extent : value_of(header, "shape").items) result.shape.push_back(number_in(extent.text));
  return result;
}

}  // namespace clgauge

#include "clgauge/spec/npy_conversion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// False if the value is lost on the way.
bool convert_scalar(array_view from, scalar_type type, std::byte* to, bool exact) {
  if (from.type == type) {
    std::ranges::copy(from.bytes, to);
    return true;
  }
  const double value = load(from, 0);
  if (is_floating(from.type) || is_floating(type)) {
    store({&value, 1}, type, to);
    if (is_floating(type)) return !exact || !std::isfinite(value) || std::isfinite(converted(value, type));
    return exact ? converted(value, type) == value : value == std::trunc(value) && std::abs(value) < 0x1p64;
  }
  // A double does not hold every integer.
  std::uint64_t bits = value < 0 ? ~std::uint64_t{0} : 0;
  std::memcpy(&bits, from.bytes.data(), size_of(from.type));
  std::memcpy(to, &bits, size_of(type));
  return !exact || load({type, {to, size_of(type)}}, 0) == value;
}

std::vector<std::byte> in_c_order(const npy_header& header, const std::vector<std::byte>& data) {
  std::vector<std::byte> ordered(data.size());
  parallel_for(header.items, 64 * kibi, [&](std::size_t first, std::size_t last) {
    for (auto at = first; at < last; ++at) {
      std::size_t stored = 0, rest = at;
      for (auto axis = header.shape.size(); axis-- > 0; rest /= header.shape[axis])
        stored = stored * header.shape[axis] + rest % header.shape[axis];
      std::memcpy(&ordered[at * header.item.size], &data[stored * header.item.size], header.item.size);
    }
  });
  return ordered;
}

}  // namespace

npy_conversion::npy_conversion(const npy_header& from, const record& to) : header_(from), element_size_(to.size) {
  if (from.is_structured() && !to.arithmetic()) {
    match_by_name(to);
    return;
  }
  for (std::size_t at = 0; at < from.item.fields.size(); ++at) {
    for (const auto offset : from.item.fields[at].offsets)
      from_.push_back({offset, from.item.fields[at].type, from.big_endian[at]});
  }
  for (const auto& field : to.fields) {
    for (const auto offset : field.offsets) to_.push_back({offset, field.type});
  }
  for (auto* slots : {&from_, &to_}) std::ranges::sort(*slots, {}, &slot::offset);
  // A vector of three may be stored as it lies in memory, with a fourth lane.
  const bool in_threes = from_.size() == 3 || (!from.shape.empty() && from.shape.back() == 3);
  if (to.arithmetic() && to_.size() == 3 && !in_threes) to_.push_back({3 * size_of(to_[0].type), to_[0].type});
}

void npy_conversion::match_by_name(const record& to) {
  const auto& stored = header_.item.fields;
  for (const auto& field : to.fields) {
    const auto before = from_.size();
    // A vector may be stored as a struct of its lanes.
    for (std::size_t at = 0; at < stored.size(); ++at) {
      if (!names_field(field.name, stored[at].name) ||
          stored[at].name.find(".padding", field.name.size()) != std::string::npos)
        continue;
      for (const auto offset : stored[at].offsets) from_.push_back({offset, stored[at].type, header_.big_endian[at]});
    }
    std::ranges::sort(std::span(from_).subspan(before), {}, &slot::offset);
    if (field.offsets.size() == 3 && from_.size() - before == 4) from_.pop_back();
    if (from_.size() - before != field.offsets.size()) {
      throw input_error(fmt::format("the struct's field '{}' has {}, and the file has {} for it; its fields are {}",
                                    field.name, counted(field.offsets.size(), "value"), from_.size() - before,
                                    fmt::join(header_.item.field_names(), ", ")));
    }
    for (const auto offset : field.offsets) to_.push_back({offset, field.type});
  }
}

double npy_conversion::elements() const {
  return static_cast<double>(header_.items * from_.size()) / static_cast<double>(to_.size());
}

bool npy_conversion::is_identity() const {
  const auto type = to_[0].type;
  const auto is_dense = [&](const std::vector<slot>& slots, std::size_t size) {
    std::size_t next = 0;
    return std::ranges::all_of(slots,
                               [&](const slot& each) {
                                 return each.type == type && !each.big_endian &&
                                        each.offset == std::exchange(next, next + size_of(type));
                               }) &&
           next == size;
  };
  return !header_.fortran_order && is_dense(from_, header_.item.size) && is_dense(to_, element_size_);
}

void npy_conversion::run(std::vector<std::byte> data, std::span<std::byte> into, bool exact) const {
  if (header_.fortran_order) data = in_c_order(header_, data);
  std::ranges::fill(into, std::byte{});
  parallel_for(header_.items * from_.size(), 64 * kibi, [&](std::size_t first, std::size_t last) {
    for (auto at = first; at < last; ++at) {
      const auto& source = from_[at % from_.size()];
      const auto& target = to_[at % to_.size()];
      const auto bytes =
          std::span(data).subspan(at / from_.size() * header_.item.size + source.offset, size_of(source.type));
      if (source.big_endian) std::ranges::reverse(bytes);
      if (!convert_scalar({source.type, bytes}, target.type, &into[at / to_.size() * element_size_ + target.offset],
                          exact)) {
        throw input_error(fmt::format("its value {}, at index {}, does not fit the type {}",
                                      format_element({source.type, bytes}, 0), at, name_of(target.type)));
      }
    }
  });
}

}  // namespace clgauge

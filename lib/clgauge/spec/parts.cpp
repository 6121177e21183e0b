#include "clgauge/spec/parts.hpp"

#include <algorithm>
#include <cstring>

#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// Converts through double, with `change` on the way.
template <typename Change>
void convert(array_view from, scalar_type type, std::byte* to, Change change) {
  parallel_for(from.size(), 64 * kibi, [&](std::size_t first, std::size_t last) {
    std::vector<double> values(last - first);
    load(from, first, values);
    for (auto& value : values) value = change(value);
    store(values, type, to + first * size_of(type));
  });
}

/// Calls `copy` with each scalar's place in the buffer and in the field's own array.
template <typename Copy>
void for_each_scalar(const record::field& field, std::size_t stride, std::size_t buffer_bytes, Copy copy) {
  const auto width = size_of(field.type);
  for (std::size_t start = 0, packed = 0; start < buffer_bytes; start += stride) {
    for (const auto offset : field.offsets) {
      copy(start + offset, packed, width);
      packed += width;
    }
  }
}

}  // namespace

double saturation_of(const argument& image) {
  const auto type = image.type.scalar;
  if (image.kind != argument_kind::image || size_of(type) > 2 || is_floating(type)) return 0;
  return image.image.normalized ? 1 : std::exp2(8 * size_of(type) - (is_signed(type) ? 1 : 0)) - 1;
}

array_part::array_part(const argument& owner, const record::field* field)
    : name(owner.name), type(owner.type), field_(field), stored_(owner.type.scalar) {
  if (field != nullptr) {
    name += "." + field->name;
    type = {stored_ = field->type};
    stride_ = owner.layout->size;
  } else if (owner.kind == argument_kind::image && (owner.image.normalized || stored_ == scalar_type::f16)) {
    type.scalar = scalar_type::f32;
    if (owner.image.normalized) scale_ = std::exp2(8 * size_of(stored_) - (is_signed(stored_) ? 1 : 0)) - 1;
  }
}

std::size_t array_part::bytes_in(std::size_t buffer_bytes) const {
  const auto scalars =
      field_ != nullptr ? buffer_bytes / stride_ * field_->offsets.size() : buffer_bytes / size_of(stored_);
  return scalars * size_of(type.scalar);
}

void array_part::extract(std::span<const std::byte> buffer, std::span<std::byte> into) const {
  if (field_ != nullptr) {
    for_each_scalar(*field_, stride_, buffer.size(), [&](std::size_t at, std::size_t packed, std::size_t width) {
      std::memcpy(&into[packed], &buffer[at], width);
    });
  } else if (is_whole()) {
    std::ranges::copy(buffer, into.begin());
  } else {
    convert({stored_, buffer}, type.scalar, into.data(),
            [&](double value) { return scale_ > 1 ? std::max(value / scale_, -1.0) : value; });
  }
}

void array_part::insert(std::span<const std::byte> values, std::span<std::byte> buffer) const {
  if (field_ != nullptr) {
    for_each_scalar(*field_, stride_, buffer.size(), [&](std::size_t at, std::size_t packed, std::size_t width) {
      std::memcpy(&buffer[at], &values[packed], width);
    });
  } else if (is_whole()) {
    std::ranges::copy(values, buffer.begin());
  } else {
    const double least = is_signed(stored_) ? -1 : 0;
    convert({type.scalar, values}, stored_, buffer.data(),
            [&](double value) { return scale_ > 1 ? std::nearbyint(std::clamp(value, least, 1.0) * scale_) : value; });
  }
}

const expression* array_part::among(const definitions& given) const {
  const expression* found = nullptr;
  for (const auto& [field, source] : given)
    found = names_field(field, field_ != nullptr ? field_->name : "") ? &source : found;
  return found;
}

// The specification allows 0.6 of a step for a normalised channel, and either rounding for a half.
tolerance array_part::write_error() const {
  if (scale_ > 1) return {0.6 / scale_ + 0x1p-24};
  return stored_ != type.scalar ? tolerance{0x1p-14, 0x1p-10} : tolerance{};
}

std::vector<array_part> parts_of(const argument& buffer) {
  if (!buffer.layout) return {array_part(buffer, nullptr)};
  std::vector<array_part> parts;
  for (const auto& field : buffer.layout->fields) parts.emplace_back(buffer, &field);
  return parts;
}

}  // namespace clgauge

#include "clgauge/spec/image_read.hpp"

#include <algorithm>
#include <map>

namespace clgauge {
namespace {

using addressing = sampler_state::addressing;
using point = std::array<double, 3>;

constexpr double float_roundoff = 0x1p-24;
constexpr double weight_step = 0x1p-8;

/// The pixel that an index stands for; -1 for the border, and -2 where it is undefined.
double addressed(double index, double extent, addressing mode) {
  if (index >= 0 && index < extent) return index;
  if (mode == addressing::none || !std::isfinite(index)) return -2;
  if (mode == addressing::clamp) return -1;
  if (mode == addressing::clamp_to_edge) return std::clamp(index, 0.0, extent - 1);
  const double period = mode == addressing::repeat ? extent : 2 * extent;
  const double within = index - period * std::floor(index / period);
  return within < extent ? within : period - 1 - within;
}

class image_reader {
 public:
  image_reader(array_view pixels, const pixel_grid& grid, sampler_state sampler, std::size_t channel, std::size_t axes)
      : pixels_(pixels), grid_(grid), sampler_(sampler), channel_(channel), axes_(axes) {}

  /// `place` is in pixels. The result's error is that of the arithmetic.
  [[nodiscard]] bounded_value at(point place) const {
    if (!sampler_.linear) {
      for (auto& each : place) each = std::floor(each);
      const double value = pixel(place);
      return {value, std::abs(value) * pixels_.read_error * float_roundoff};
    }
    bounded_value sum;
    for (std::size_t corner = 0; corner < 1UZ << axes_; ++corner) {
      auto tap = place;
      double weight = 1;
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        const double below = std::floor(place.at(axis) - 0.5), share = place.at(axis) - 0.5 - below;
        const bool above = (corner >> axis & 1U) != 0;
        tap.at(axis) = below + (above ? 1 : 0);
        weight *= above ? share : 1 - share;
      }
      const double value = weight > 0 ? pixel(tap) : 0;
      sum.value += weight * value;
      sum.error += weight * std::abs(value) * (pixels_.read_error + 16) * float_roundoff;
    }
    return sum;
  }

 private:
  [[nodiscard]] double pixel(const point& place) const {
    double index = 0;
    for (auto axis = place.size(); axis-- > 0;) {
      const auto extent = static_cast<double>(grid_.extent.at(axis));
      const double found = addressed(place.at(axis), extent, sampler_.address);
      if (found < 0) return found == -1 ? 0 : outside_array;
      index = index * extent + found;
    }
    return load(pixels_, static_cast<std::size_t>(index) * grid_.channels + channel_);
  }

  array_view pixels_;
  const pixel_grid& grid_;
  sampler_state sampler_;
  std::size_t channel_, axes_;
};

}  // namespace

std::optional<double> sampler_constant(std::string_view name) {
  static const std::map<std::string_view, double> constants{
      {"CLK_NORMALIZED_COORDS_FALSE", 0}, {"CLK_NORMALIZED_COORDS_TRUE", 1}, {"CLK_ADDRESS_NONE", 0},
      {"CLK_ADDRESS_CLAMP_TO_EDGE", 2},   {"CLK_ADDRESS_CLAMP", 4},          {"CLK_ADDRESS_REPEAT", 6},
      {"CLK_ADDRESS_MIRRORED_REPEAT", 8}, {"CLK_FILTER_NEAREST", 16},        {"CLK_FILTER_LINEAR", 32}};
  return constants.contains(name) ? std::optional(constants.at(name)) : std::nullopt;
}

std::optional<sampler_state> sampler_state::of(double flags) {
  if (!(flags >= 0 && flags < 48) || flags != std::trunc(flags)) return std::nullopt;
  const auto bits = static_cast<unsigned>(flags);
  const sampler_state state{(bits & 1U) != 0, static_cast<addressing>(bits >> 1U & 7U), (bits & 32U) != 0};
  if (state.address > (state.normalized ? addressing::mirrored_repeat : addressing::clamp)) return std::nullopt;
  return state;
}

bounded_value read_image(array_view pixels, const pixel_grid& grid, sampler_state sampler, std::size_t channel,
                         std::span<const bounded_value> coordinates) {
  const auto axes = coordinates.size() - (grid.layered ? 1 : 0);
  point place{}, doubt{};
  if (grid.layered)
    place[2] = std::clamp(std::nearbyint(coordinates.back().value), 0.0, static_cast<double>(grid.extent[2] - 1));
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const double scale = sampler.normalized ? static_cast<double>(grid.extent.at(axis)) : 1;
    place.at(axis) = coordinates[axis].value * scale;
    const double rounding =
        sampler.normalized || sampler.linear ? 4 * float_roundoff * (std::abs(place.at(axis)) + scale) : 0;
    doubt.at(axis) = coordinates[axis].error * scale + rounding + (sampler.linear ? weight_step : 0);
  }
  const image_reader reader(pixels, grid, sampler, channel, axes);
  auto result = reader.at(place);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    double furthest = 0;
    for (const double side : {-1.0, 1.0}) {
      auto moved = place;
      moved.at(axis) += side * doubt.at(axis);
      if (moved != place) furthest = std::fmax(furthest, std::abs(reader.at(moved).value - result.value));
    }
    result.error += furthest;
  }
  return result;
}

}  // namespace clgauge

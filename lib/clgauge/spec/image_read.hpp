// What the specification says a kernel gets from an image through a sampler.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "clgauge/spec/types.hpp"

namespace clgauge {

struct pixel_grid {
  std::size_t channels = 4;
  std::array<std::size_t, 3> extent{1, 1, 1};
  bool layered = false;  ///< the last extent counts the layers of an array
};

/// The value of CLK_FILTER_LINEAR or its like.
std::optional<double> sampler_constant(std::string_view name);

struct sampler_state {
  enum class addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };

  /// From those constants. Nothing if they make no sampler.
  static std::optional<sampler_state> of(double flags);

  bool normalized = false;
  addressing address = addressing::none;
  bool linear = false;
};

inline constexpr const char* sampler_advice =
    "a sampler is a combination such as \"CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR\", and repeating needs "
    "CLK_NORMALIZED_COORDS_TRUE";

struct bounded_value {
  double value = 0, error = 0;
};

/// One channel at up to three coordinates. The error covers the coordinates' own, and for a linear filter weights of
/// eight bits: the specification sets no bound there, and that is what hardware has.
bounded_value read_image(array_view pixels, const pixel_grid& grid, sampler_state sampler, std::size_t channel,
                         std::span<const bounded_value> coordinates);

}  // namespace clgauge

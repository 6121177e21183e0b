#include "clgauge/verify/listed.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

constexpr double small_share = 0.02;

/// The finite values other than 0 of `read`, at up to `most` places below `count`.
std::vector<double> sample(std::size_t count, std::size_t most, const auto& read) {
  std::vector<double> values;
  for (std::size_t at = 0; at < std::min(count, most); ++at) {
    // A prime stride, so that no period of the data lines up with the sample.
    const double value = read(count <= most ? at : at * 2'654'435'761U % count);
    if (value != 0 && std::isfinite(value)) values.push_back(value);
  }
  return values;
}

double ranked(std::vector<double>& values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The median step from an element to the next, if nine steps in ten go the same way, as in a prefix sum. Otherwise
/// infinity.
double steady_step(array_view values, std::size_t lanes) {
  auto steps = sample(values.size() - std::min(lanes, values.size()), 1025,
                      [&](std::size_t at) { return load(values, at + lanes) - load(values, at); });
  const bool steady = !steps.empty() && (ranked(steps, 0.1) > 0 || ranked(steps, 0.9) < 0);
  return steady ? std::abs(ranked(steps, 0.5)) : HUGE_VAL;
}

/// Whole vectors, by their lanes in turn.
void sort_into(value_type type, std::span<const std::byte> from, std::span<std::byte> to) {
  const auto lanes = type.stored_lanes();
  const auto width = lanes * size_of(type.scalar);
  std::vector<double> values(from.size() / size_of(type.scalar));
  load({type.scalar, from}, 0, values);
  std::vector<std::size_t> order(from.size() / width);
  std::ranges::iota(order, 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    for (std::size_t lane = 0; lane < type.lanes; ++lane) {
      const double x = values[a * lanes + lane], y = values[b * lanes + lane];
      if (std::isnan(x) != std::isnan(y)) return std::isnan(y);
      if (x < y || y < x) return x < y;
    }
    // Integers past 2^53 can differ in their bits alone.
    return std::memcmp(&from[a * width], &from[b * width], type.lanes * size_of(type.scalar)) < 0;
  });
  for (std::size_t at = 0; at < order.size(); ++at) std::memcpy(&to[at * width], &from[order[at] * width], width);
}

check_report compare_in_order(const output_array& output, const listed_reference& reference) {
  const array_view listed{output.type.scalar, reference.values};
  if (!is_floating(listed.type) && !reference.allowed) return compare_bits(output, reference.values, reference.inputs);
  const expression itself(std::string(listed_name), reference.origin);
  const number_table none;
  scope names{none, reference.inputs, std::nullopt};
  names.arrays[itself.text()] = listed;
  element_reference each{itself, names, {}, reference.allowed};
  each.conversion = {2 * reference.conversion.absolute, 2 * reference.conversion.relative};
  if (reference.allowed) return compare_elements(output, each);

  std::span<const double> slack;
  const double roundoff = listed_roundoff(listed.type);
  // The small elements of a prefix sum are not left over from its large ones, and must be told from their neighbours.
  // Sorting gives any list steady steps.
  const double step = reference.any_order ? HUGE_VAL : steady_step(listed, output.type.stored_lanes());
  const double floor = std::min(roundoff * operand_size(listed), step / 2) + precision::of(listed.type).smallest;
  each.bound = [&](std::size_t at, double expected) {
    return std::isfinite(expected) ? roundoff * std::abs(expected) + floor + (slack.empty() ? 0 : slack[at]) : 0;
  };
  try {
    return compare_elements(output, each);
  } catch (const wrong_result&) {
    if (!reference.slack) throw;
  }
  slack = reference.slack();
  return compare_elements(output, each);
}

check_report compare_sorted(const output_array& output, const listed_reference& reference) {
  std::vector<std::byte> got(output.memory.size()), expected(got.size());
  output.memory.read(0, got);
  const host_region sorted(got.size());
  sort_into(output.type, got, sorted.bytes());
  sort_into(output.type, reference.values, expected);
  return compare_in_order({"sorted " + output.name, output.type, sorted}, {.values = expected,
                                                                           .allowed = reference.allowed,
                                                                           .origin = reference.origin,
                                                                           .any_order = true,
                                                                           .conversion = reference.conversion});
}

}  // namespace

double listed_roundoff(scalar_type type) { return (type == scalar_type::f16 ? 8 : 256) * precision::of(type).roundoff; }

double operand_size(array_view values) {
  auto sizes = sample(values.size(), 65'537, [&](std::size_t at) { return std::abs(load(values, at)); });
  if (sizes.empty()) return 0;
  // Among few elements the least may be small by chance.
  const double share = std::clamp(4 / static_cast<double>(sizes.size()), small_share, 0.5);
  return std::min(ranked(sizes, 0.5), ranked(sizes, share) / share);
}

check_report compare_listed(const output_array& output, const listed_reference& reference) {
  return reference.any_order ? compare_sorted(output, reference) : compare_in_order(output, reference);
}

}  // namespace clgauge

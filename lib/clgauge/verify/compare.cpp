#include "clgauge/verify/compare.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <mutex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"

namespace clgauge {
namespace {

using block_of_doubles = std::array<double, formula::block_size>;

struct findings {
  std::size_t wrong = 0;
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
  std::string first_values;
  double max_error = 0;
  double absolute_sum = 0;
  double relative_sum = 0;

  /// Indices must come in rising order.
  template <typename Describe>
  void add_wrong(std::size_t index, Describe describe) {
    if (wrong++ == 0) {
      first = index;
      first_values = describe();
    }
    last = index;
  }

  void merge(const findings& other) {
    if (other.first < first) first_values = other.first_values;
    wrong += other.wrong;
    first = std::min(first, other.first);
    last = std::max(last, other.last);
    max_error = std::max(max_error, other.max_error);
    absolute_sum += other.absolute_sum;
    relative_sum += other.relative_sum;
  }
};

check_report conclude(const findings& found, const output_array& output, const scope& inputs) {
  const auto elements =
      output.memory.size() / size_of(output.type.scalar) / output.type.stored_lanes() * output.type.lanes;
  if (found.wrong == 0) return {elements, found.max_error};
  const auto there = describe_inputs(inputs, found.first);
  throw wrong_result(fmt::format("{} of {} elements of {} are wrong, from index {} to {}; {}[{}] {}{}", found.wrong,
                                 elements, output.name, found.first, found.last, output.name, found.first,
                                 found.first_values, there.empty() ? "" : "; inputs there: " + there));
}

/// What an integer kernel gets for these values: the fraction dropped, and wrapped into the type.
void wrap(std::span<const double> values, scalar_type type, block_of_doubles& wrapped) {
  std::array<std::byte, sizeof(block_of_doubles)> bytes;
  store(values, type, bytes.data());
  load({type, bytes}, 0, std::span(wrapped).first(values.size()));
}

class block_comparer {
 public:
  block_comparer(const output_array& output, const element_reference& reference)
      : output_(output), reference_(reference) {}

  /// `actual` holds just this block's elements, which begin at index `first` of the output.
  findings compare(array_view actual, std::size_t first, formula::block block) const {
    const auto count = block.values.size();
    const bool floating = is_floating(actual.type);
    block_of_doubles got;
    block_of_doubles wrapped;
    block_of_doubles limits;
    load(actual, 0, std::span(got).first(count));
    if (!floating) wrap(block.values, actual.type, wrapped);
    const double* expected = floating ? block.values.data() : wrapped.data();
    const double* limit = block.errors.data();
    if (const auto& allowed = reference_.allowed) {
      for (std::size_t k = 0; k < count; ++k) limits[k] = allowed->absolute + allowed->relative * std::abs(expected[k]);
      limit = limits.data();
    }
    // Past 2^53 a double no longer tells neighbouring integers apart.
    const double largest = floating ? std::numeric_limits<double>::max() : 0x1p53;
    const bool wide = !floating && size_of(actual.type) == 8;
    const bool means = reference_.allowed && (reference_.allowed->mean_absolute || reference_.allowed->mean_relative);

    findings found;
    double max_error = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const double error = std::abs(got[k] - expected[k]);
      const bool usable = std::abs(block.values[k]) <= largest && (!wide || std::abs(expected[k]) <= largest);
      if (usable && error <= limit[k] && error <= largest) [[likely]] {
        max_error = std::max(max_error, error);
      } else if (output_.type.is_padding(first + k)) {
        continue;
      } else if (!usable) {
        refuse(block.values[k], first + k);
      } else {
        found.add_wrong(first + k, [&] {
          return fmt::format("is {}{}, expected {:.{}g}{}", format_element(actual, k),
                             std::isnan(got[k]) ? " (never written?)" : "", expected[k],
                             floating && actual.type != scalar_type::f64 ? 9 : 17,
                             limit[k] > 0 ? fmt::format(" ± {:.2g}", limit[k]) : "");
        });
      }
      if (means) {
        found.absolute_sum += error;
        found.relative_sum += expected[k] != 0 ? (got[k] - expected[k]) / expected[k] : 0;
      }
    }
    found.max_error = max_error;
    return found;
  }

 private:
  [[noreturn]] void refuse(double value, std::size_t index) const {
    reference_.formula.fail(fmt::format("the reference is {} at i = {}: {}", value, index,
                                        std::isfinite(value)
                                            ? "an integer past 2^53 needs a reference kernel or a file"
                                            : "it indexes outside an array, or leaves a function's domain"));
  }

  const output_array& output_;
  const element_reference& reference_;
};

void check_mean(const output_array& output, std::string_view what, double mean, const std::optional<double>& limit) {
  if (limit && !(std::abs(mean) <= *limit))
    throw wrong_result(
        fmt::format("the mean {} error of {} is {:.3g}; the limit is {:.3g}", what, output.name, mean, *limit));
}

}  // namespace

check_report compare_elements(const output_array& output, const element_reference& reference) {
  const auto type = output.type.scalar;
  const auto width = size_of(type);
  const block_comparer comparer(output, reference);
  findings all;
  std::mutex merging;
  output.memory.scan([&](std::size_t offset, std::span<const std::byte> piece) {
    for_each_block(reference.formula, reference.names, reference.allowed ? precision{} : reference.arithmetic,
                   offset / width, piece.size() / width, [&](std::size_t first, formula::block block) {
                     const auto found = comparer.compare({type, piece.subspan(first * width - offset)}, first, block);
                     const std::scoped_lock lock(merging);
                     all.merge(found);
                     if (reference.progress) reference.progress();
                   });
  });
  const auto report = conclude(all, output, reference.names);
  if (reference.allowed) {
    check_mean(output, "absolute", all.absolute_sum / static_cast<double>(report.elements),
               reference.allowed->mean_absolute);
    check_mean(output, "signed relative", all.relative_sum / static_cast<double>(report.elements),
               reference.allowed->mean_relative);
  }
  return report;
}

check_report compare_bits(const output_array& output, std::span<const std::byte> expected, const scope& inputs) {
  const auto type = output.type.scalar;
  const auto width = size_of(type);
  findings all;
  std::mutex merging;
  output.memory.scan([&](std::size_t offset, std::span<const std::byte> piece) {
    parallel_for(piece.size(), digest::piece_alignment, [&](std::size_t begin, std::size_t end) {
      if (std::memcmp(&piece[begin], &expected[offset + begin], end - begin) == 0) return;
      findings found;
      for (auto at = begin; at < end; at += width) {
        const auto index = (offset + at) / width;
        if (std::memcmp(&piece[at], &expected[offset + at], width) == 0 || output.type.is_padding(index)) continue;
        found.add_wrong(index, [&] {
          return fmt::format("is {}, expected {}", format_element({type, piece}, at / width),
                             format_element({type, expected}, index));
        });
      }
      const std::scoped_lock lock(merging);
      all.merge(found);
    });
  });
  return conclude(all, output, inputs);
}

tolerance default_tolerance(array_view expected, precision arithmetic) {
  // An element that is small through cancellation carries the error of its operands, which are of the typical size.
  double total = 0;
  block_of_doubles values;
  for (std::size_t first = 0; first < expected.size(); first += values.size()) {
    const auto block = std::span(values).first(std::min(values.size(), expected.size() - first));
    load(expected, first, block);
    for (const double value : block) total += std::isfinite(value) ? std::abs(value) : 0;
  }
  const double relative = (expected.type == scalar_type::f16 ? 8 : 256) * arithmetic.roundoff;
  return {relative * total / static_cast<double>(expected.size()), relative, {}, {}};
}

std::string describe_inputs(const scope& names, std::size_t index) {
  std::string text;
  for (const auto& [name, array] : names.arrays) {
    if (index < array.size())
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, format_element(array, index));
  }
  return text;
}

}  // namespace clgauge

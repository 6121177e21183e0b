#include "clgauge/verify/compare.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <mutex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/vectorised.hpp"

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
  std::size_t nonzero = 0;    ///< expected elements
  std::size_t like_zero = 0;  ///< those of them for which 0 would pass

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
    nonzero += other.nonzero;
    like_zero += other.like_zero;
  }
};

check_report conclude(const findings& found, const output_array& output, const array_table& inputs) {
  const auto scalars = output.memory.size() / size_of(output.type.scalar);
  const auto elements = scalars / output.type.stored_lanes() * output.type.lanes;
  if (found.wrong == 0) return {elements, found.max_error};
  // In an array of another length, the same index means something else.
  auto alike = inputs;
  std::erase_if(alike, [&](const auto& each) { return each.second.size() != scalars; });
  const auto there = describe_inputs(alike, found.first);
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

struct element_test {
  const double *got, *reference, *expected, *bound;
  double absolute, relative;  ///< a conversion's error; or a tolerance, with which `bound` is 0
  double largest;

  [[nodiscard]] double error(std::size_t k) const { return std::abs(got[k] - expected[k]); }
  [[nodiscard]] double limit(std::size_t k) const { return bound[k] + absolute + relative * std::abs(expected[k]); }
  [[nodiscard]] bool usable(std::size_t k) const {
    return std::max(std::abs(reference[k]), std::abs(expected[k])) <= largest;
  }
  /// NaN fails each comparison, and an infinite error fails whatever the limit.
  [[nodiscard]] bool passes(std::size_t k) const { return error(k) <= std::min(limit(k), usable(k) ? DBL_MAX : -1.0); }
};

class block_comparer {
 public:
  block_comparer(const output_array& output, const element_reference& reference)
      : output_(output), reference_(reference) {}

  /// `actual` holds just this block's elements.
  void compare(array_view actual, const formula::block& block, findings& found) {
    const auto count = block.values.size();
    const bool floating = is_floating(actual.type);
    load(actual, 0, std::span(got_).first(count));
    if (!floating) wrap(block.values, actual.type, wrapped_);
    for (std::size_t k = 0; k < count && reference_.bound; ++k)
      bounds_[k] = reference_.bound(block.first + k, block.values[k]);
    // Past 2^53 a double no longer tells neighbouring integers apart.
    const element_test test{got_.data(),
                            block.values.data(),
                            floating ? block.values.data() : wrapped_.data(),
                            reference_.bound ? bounds_.data() : block.errors.data(),
                            std::min(reference_.allowed.value_or(reference_.conversion).absolute, DBL_MAX),
                            reference_.allowed.value_or(reference_.conversion).relative,
                            floating ? DBL_MAX : 0x1p53};
    const auto [failures, max_error] = vectorised([=] {
      std::int64_t failed = 0;
      std::int64_t worst = 0;  // doubles that are not negative are ordered as their bits are
      for (std::size_t k = 0; k < count; ++k) {
        const bool passed = test.passes(k);
        failed += passed ? 0 : 1;
        worst = std::max(worst, passed ? std::bit_cast<std::int64_t>(test.error(k)) : 0);
      }
      return std::pair(failed, std::bit_cast<double>(worst));
    });
    found.max_error = std::max(found.max_error, max_error);
    if (!reference_.allowed) count_like_zero(test, count, floating ? precision::of(actual.type).smallest : 0, found);
    const bool means = reference_.allowed && (reference_.allowed->mean_absolute || reference_.allowed->mean_relative);
    if (failures > 0 || means) judge_one_by_one(actual, block, test, found);
  }

 private:
  void judge_one_by_one(array_view actual, const formula::block& block, const element_test& test, findings& found) {
    const bool floating = is_floating(actual.type);
    for (std::size_t k = 0; k < block.values.size(); ++k) {
      if (output_.type.is_padding(block.first + k)) continue;
      if (is_outside_array(block.values[k]) || (!floating && !test.usable(k))) refuse(block.values[k], block.first + k);
      if (!test.passes(k)) {
        if (floating ? is_right_without_being_finite(actual, test, k) : is_other_side(actual.type, test, k)) continue;
        found.add_wrong(block.first + k, [&] { return describe(actual, test, k); });
      }
      found.absolute_sum += test.error(k);
      found.relative_sum += test.expected[k] != 0 ? (got_[k] - test.expected[k]) / test.expected[k] : 0;
    }
  }

  static void count_like_zero(const element_test& test, std::size_t count, double smallest, findings& found) {
    const auto [nonzero, like_zero] = vectorised([=] {
      std::size_t all = 0, alike = 0;
      for (std::size_t k = 0; k < count; ++k) {
        const double size = std::abs(test.expected[k]);
        // What may be flushed to zero on its way counts as zero.
        all += size > 16 * smallest ? 1 : 0;
        alike += size > 16 * smallest && size <= test.bound[k] ? 1 : 0;
      }
      return std::pair(all, alike);
    });
    found.nonzero += nonzero;
    found.like_zero += like_zero;
  }

  static bool never_written(array_view actual, const element_test& test, std::size_t k) {
    const auto width = size_of(actual.type);
    return std::isnan(test.got[k]) && region::looks_poisoned(actual.bytes.subspan(k * width, width));
  }

  /// The reference's own NaN or infinity, or an overflow that it may cause.
  static bool is_right_without_being_finite(array_view actual, const element_test& test, std::size_t k) {
    const double got = test.got[k], expected = test.expected[k];
    if (std::isnan(expected)) return std::isnan(got) && !never_written(actual, test, k);
    const bool overflows = std::isinf(expected) ||
                           std::abs(expected) + std::min(test.limit(k), std::abs(expected)) > largest_of(actual.type);
    return std::isinf(got) && std::signbit(got) == std::signbit(expected) && overflows;
  }

  /// One of the integers that a step could have given, after wrapping.
  static bool is_other_side(scalar_type type, const element_test& test, std::size_t k) {
    const double low = std::ceil(test.reference[k] - test.bound[k]);
    const auto above = (low_bits(test.got[k]) - low_bits(low)) & ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    return test.bound[k] > 0 && static_cast<double>(above) <= test.reference[k] + test.bound[k] - low;
  }

  static std::string describe(array_view actual, const element_test& test, std::size_t k) {
    const int digits = is_floating(actual.type) && actual.type != scalar_type::f64 ? 9 : 17;
    return fmt::format("is {}{}, expected {:.{}g}{}", format_element(actual, k),
                       never_written(actual, test, k) ? " (never written?)" : "", test.expected[k], digits,
                       test.limit(k) > 0 ? fmt::format(" ± {:.2g}", test.limit(k)) : "");
  }

  [[noreturn]] void refuse(double value, std::size_t index) const {
    const auto* cause = is_outside_array(value) ? "it indexes outside an array"
                        : std::isfinite(value)  ? "an integer past 2^53 needs a reference kernel or a file"
                                                : "no integer can hold that";
    reference_.formula.fail(fmt::format("the reference is {} at i = {}: {}", value, index, cause));
  }

  block_of_doubles got_{};
  block_of_doubles wrapped_{};
  block_of_doubles bounds_{};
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

  findings all;
  std::mutex merging;
  output.memory.scan([&](std::size_t offset, std::span<const std::byte> piece) {
    for_each_slice(reference.formula, reference.names, reference.allowed ? precision{} : reference.arithmetic,
                   offset / width, piece.size() / width, [&](slice& part) {
                     block_comparer comparer(output, reference);
                     findings found;
                     while (const auto block = part.next())
                       comparer.compare({type, piece.subspan(block->first * width - offset)}, *block, found);
                     const std::scoped_lock lock(merging);
                     all.merge(found);
                     if (reference.progress) reference.progress();
                   });
  });
  const auto report = conclude(all, output, reference.names.arrays);
  if (2 * all.like_zero > all.nonzero) {
    reference.formula.fail(
        fmt::format("rounding errors may be larger than {} of the {} elements of {}, so an output of zeros would pass "
                    "there; choose "
                    "inputs that cancel less, or set a tolerance",
                    all.like_zero, report.elements, output.name));
  }
  if (reference.allowed) {
    check_mean(output, "absolute", all.absolute_sum / static_cast<double>(report.elements),
               reference.allowed->mean_absolute);
    check_mean(output, "signed relative", all.relative_sum / static_cast<double>(report.elements),
               reference.allowed->mean_relative);
  }
  return report;
}

check_report compare_bits(const output_array& output, std::span<const std::byte> expected, const array_table& inputs) {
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

std::string describe_inputs(const array_table& arrays, std::size_t index) {
  std::string text;
  for (const auto& [name, array] : arrays) {
    if (index < array.size() && name != listed_name)
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, format_element(array, index));
  }
  return text;
}

}  // namespace clgauge

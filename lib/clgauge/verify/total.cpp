#include "clgauge/verify/total.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/base/vectorised.hpp"

namespace clgauge {
namespace {

/// In eight lanes, which the compiler may not choose for itself.
template <typename Map>
double add_up(std::span<const double> values, Map map) {
  return vectorised([=] {
    std::array<double, 8> lanes{};
    std::size_t at = 0;
    for (; at + lanes.size() <= values.size(); at += lanes.size()) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += map(values[at + lane]);
    }
    for (; at < values.size(); ++at) lanes[0] += map(values[at]);
    return std::reduce(lanes.begin(), lanes.end());
  });
}

void refuse_zeros(const element_reference& reference, double sum, double limit) {
  reference.formula.fail(
      fmt::format("the sum is {:.3g}, and rounding errors may reach {:.2g}, so an output of zeros would pass; choose "
                  "terms that are mostly positive, or set a tolerance",
                  sum, limit));
}

/// The additions of a reference for doubles must be finer than double.
struct precise_total : total {
  long double precise = 0;

  void add(std::span<const double> values, bool floating) {
    magnitude += add_up(values, [](double each) { return std::abs(each); });
    if (floating) {
      precise += std::reduce(values.begin(), values.end(), 0.0L, [](long double a, long double b) { return a + b; });
    } else {
      wrapped += vectorised([=] {
        return std::accumulate(values.begin(), values.end(), std::uint64_t{0},
                               [](std::uint64_t sum, double each) { return sum + low_bits(each); });
      });
    }
  }

  void merge(const precise_total& other) {
    precise += other.precise;
    magnitude += other.magnitude;
    error += other.error;
    wrapped += other.wrapped;
  }
};

/// `elements` begin at `first` in the output.
precise_total sum_elements(const output_array& output, array_view elements, std::size_t first) {
  precise_total sum;
  std::array<double, formula::block_size> room;
  const bool floating = is_floating(elements.type);
  for (std::size_t begin = 0; begin < elements.size(); begin += room.size()) {
    const auto values = std::span(room).first(std::min(room.size(), elements.size() - begin));
    load(elements, begin, values);
    for (std::size_t at = 0; at < values.size() && output.type.lanes == 3; ++at) {
      if (output.type.is_padding(first + begin + at)) values[at] = 0;
    }
    if (const auto bad = std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
        bad != values.end()) {
      throw wrong_result(fmt::format("{}[{}] is {} (never written?)", output.name,
                                     first + begin + static_cast<std::size_t>(bad - values.begin()), *bad));
    }
    const auto wrapped = sum.wrapped;
    sum.add(values, floating);
    if (floating) continue;
    sum.precise += add_up(values, std::identity());
    if (size_of(elements.type) < sizeof wrapped) continue;
    // A double cannot hold all bits of these.
    sum.wrapped = wrapped;
    for (std::size_t at = begin; at < begin + values.size(); ++at) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &elements.bytes[at * sizeof bits], sizeof bits);
      sum.wrapped += output.type.is_padding(first + at) ? 0 : bits;
    }
  }
  return sum;
}

total sum_output(const output_array& output) {
  const auto type = output.type.scalar;
  precise_total sum;
  std::mutex merging;
  output.memory.scan([&](std::size_t offset, std::span<const std::byte> piece) {
    parallel_for(piece.size(), digest::piece_alignment, [&](std::size_t begin, std::size_t end) {
      const auto own =
          sum_elements(output, {type, piece.subspan(begin, end - begin)}, (offset + begin) / size_of(type));
      const std::scoped_lock lock(merging);
      sum.merge(own);
    });
  });
  sum.value = static_cast<double>(sum.precise);
  return static_cast<total>(sum);
}

}  // namespace

total sum_terms(const element_reference& reference, std::size_t terms) {
  precise_total sum;
  std::mutex merging;
  const bool floating = !reference.arithmetic.to_integer;
  for_each_slice(reference.formula, reference.names, reference.arithmetic, 0, terms, [&](slice& part) {
    precise_total own;
    while (const auto block = part.next()) {
      own.add(block->values, floating);
      const double error = add_up(block->errors, std::identity());
      own.error += floating ? error : 2 * error;
      // Integers are added up from the lower side of each step that could go either way.
      for (std::size_t k = 0; k < block->values.size() && !floating && error > 0; ++k)
        own.wrapped += low_bits(std::ceil(block->values[k] - block->errors[k])) - low_bits(block->values[k]);
      if (!std::isfinite(own.magnitude)) {
        reference.formula.fail(
            fmt::format("a term from i = {} to {} indexes outside an array, or leaves a function's domain",
                        block->first, block->first + block->values.size() - 1));
      }
    }
    const std::scoped_lock lock(merging);
    sum.merge(own);
    if (reference.progress) reference.progress();
  });
  sum.value = floating ? static_cast<double>(sum.precise) : static_cast<double>(static_cast<std::int64_t>(sum.wrapped));
  return static_cast<total>(sum);
}

check_report compare_total(const output_array& output, const element_reference& reference, const total& expected,
                           double depth) {
  const auto type = output.type.scalar;
  const auto elements = output.memory.size() / size_of(type);
  const auto& allowed = reference.allowed;
  const auto actual = sum_output(output);
  if (!is_floating(type) && !allowed) {
    const auto mask = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    const auto is_near = [&](std::uint64_t sum) {
      return static_cast<double>(std::min((sum - expected.wrapped) & mask, (expected.wrapped - sum) & mask)) <=
             expected.error;
    };
    if (expected.error >= 1 && is_near(0)) refuse_zeros(reference, expected.value, expected.error);
    if (is_near(actual.wrapped)) return {elements, 0};
    throw wrong_result(fmt::format("the sum over {} of {} is {}, expected {} (both modulo 2^{})",
                                   counted(elements, "element"), output.name, actual.wrapped & mask,
                                   expected.wrapped & mask, 8 * size_of(type)));
  }
  if (!allowed) require_meaningful_sum(reference.formula, depth, reference.arithmetic);
  const double limit = allowed ? allowed->absolute + allowed->relative * std::abs(expected.value)
                               : expected.error + depth * reference.arithmetic.roundoff * expected.magnitude;
  const double error = std::abs(actual.value - expected.value);
  if (!allowed && limit > 0 && std::abs(expected.value) <= limit && expected.magnitude > 0)
    refuse_zeros(reference, expected.value, limit);
  if (error <= limit) return {elements, error};
  throw wrong_result(fmt::format("the sum over {} of {} is {:.12g}, expected {:.12g} ± {:.2g}",
                                 counted(elements, "element"), output.name, actual.value, expected.value, limit));
}

double usual_depth(std::size_t terms, std::size_t work_items, std::size_t group_size, std::size_t outputs) {
  const auto ratio = [](std::size_t many, std::size_t few) {
    return std::ceil(static_cast<double>(many) / static_cast<double>(few));
  };
  return ratio(terms, work_items) + std::log2(static_cast<double>(group_size)) +
         2 * std::sqrt(ratio(work_items / group_size, outputs));
}

}  // namespace clgauge

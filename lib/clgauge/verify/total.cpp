#include "clgauge/verify/total.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <mutex>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

total sum_output(const output_array& output) {
  const auto type = output.type.scalar;
  const auto width = size_of(type);
  total sum;
  long double precise = 0;
  output.memory.scan([&](std::size_t offset, std::span<const std::byte> piece) {
    for (std::size_t at = 0; at < piece.size() / width; ++at) {
      if (output.type.is_padding(offset / width + at)) continue;
      std::uint64_t bits = 0;
      std::memcpy(&bits, &piece[at * width], width);
      sum.wrapped += bits;
      const double value = load({type, piece}, at);
      if (!std::isfinite(value))
        throw wrong_result(fmt::format("{}[{}] is {} (never written?)", output.name, offset / width + at, value));
      precise += value;
    }
  });
  sum.value = static_cast<double>(precise);
  return sum;
}

}  // namespace

total sum_terms(const element_reference& reference, std::size_t terms) {
  total sum;
  long double precise = 0;
  std::mutex merging;
  const bool floating = reference.arithmetic.roundoff > 0;
  for_each_block(reference.formula, reference.names, reference.arithmetic, 0, terms,
                 [&](std::size_t first, formula::block block) {
                   total part;
                   long double part_value = 0;
                   for (std::size_t k = 0; k < block.values.size(); ++k) {
                     if (floating) part_value += block.values[k];
                     part.magnitude += std::abs(block.values[k]);
                     part.error += block.errors[k];
                     part.wrapped += low_bits(block.values[k]);
                   }
                   if (!std::isfinite(part.magnitude)) {
                     reference.formula.fail(
                         fmt::format("a term from i = {} to {} indexes outside an array, or leaves a function's domain",
                                     first, first + block.values.size() - 1));
                   }
                   const std::scoped_lock lock(merging);
                   precise += part_value;
                   sum.magnitude += part.magnitude;
                   sum.error += part.error;
                   sum.wrapped += part.wrapped;
                   if (reference.progress) reference.progress();
                 });
  sum.value = floating ? static_cast<double>(precise) : static_cast<double>(static_cast<std::int64_t>(sum.wrapped));
  return sum;
}

check_report compare_total(const output_array& output, const element_reference& reference, const total& expected,
                           double depth) {
  const auto type = output.type.scalar;
  const auto elements = output.memory.size() / size_of(type);
  const auto& allowed = reference.allowed;
  const auto actual = sum_output(output);
  if (!is_floating(type) && !allowed) {
    const auto mask = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    if ((actual.wrapped & mask) == (expected.wrapped & mask)) return {elements, 0};
    throw wrong_result(fmt::format("the {} elements of {} add up to {}, expected {} (both modulo 2^{})", elements,
                                   output.name, actual.wrapped & mask, expected.wrapped & mask, 8 * size_of(type)));
  }
  if (!allowed) require_meaningful_sum(reference.formula, depth, reference.arithmetic);
  const double limit = allowed ? allowed->absolute + allowed->relative * std::abs(expected.value)
                               : expected.error + depth * reference.arithmetic.roundoff * expected.magnitude;
  const double error = std::abs(actual.value - expected.value);
  if (error <= limit) return {elements, error};
  throw wrong_result(fmt::format("the {} elements of {} add up to {:.12g}, expected {:.12g} ± {:.2g}", elements,
                                 output.name, actual.value, expected.value, limit));
}

double usual_depth(std::size_t terms, std::size_t work_items, std::size_t group_size, std::size_t outputs) {
  const auto ratio = [](std::size_t many, std::size_t few) {
    return std::ceil(static_cast<double>(many) / static_cast<double>(few));
  };
  return ratio(terms, work_items) + std::log2(static_cast<double>(group_size)) +
         2 * std::sqrt(ratio(work_items / group_size, outputs));
}

}  // namespace clgauge

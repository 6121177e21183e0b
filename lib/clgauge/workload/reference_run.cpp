#include "clgauge/workload/reference_run.hpp"
#include "clgauge/spec/combinations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <numeric>
#include <random>
#include <regex>

#include "clgauge/analysis/intervals.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/device/stamps.hpp"
#include "clgauge/verify/listed.hpp"
#include "clgauge/workload/resident_kernel.hpp"

namespace clgauge {
namespace {

/// The inputs are moved by up to this many roundings, that many times. An element may be off by a multiple of the most
/// that it moved, since all of those moves may have been small by chance.
constexpr double nudge = 4;
constexpr int nudges = 4;
constexpr double multiple_of_move = 32;
/// A run in double that is further from the run in float than this share computes something else.
constexpr double largest_own_error = 0.01;

std::vector<double> values_of(array_view array) {
  std::vector<double> values(array.size());
  load(array, 0, values);
  return values;
}

/// The source with double for each float.
std::string in_double(const std::string& source) {
  std::string text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const auto* lanes : {"", "2", "3", "4", "8", "16"})
    text += fmt::format("#define float{0} double{0}\n#define convert_float{0} convert_double{0}\n", lanes);
  return text + std::regex_replace(source, std::regex(R"((\d\.|\.\d{1,40}|\d[eE][-+]\d{1,3})[fF]\b)"), "$1");
}

std::vector<std::size_t> poisoned_scalars(const region& memory, const record& element,
                                          std::span<const std::byte> contents) {
  std::vector<std::size_t> offsets;
  for (const auto& field : element.fields) {
    const auto width = size_of(field.type);
    for (std::size_t start = 0; start < contents.size(); start += element.size) {
      for (const auto offset : field.offsets) {
        if (memory.is_poison(start + offset, contents.subspan(start + offset, width)))
          offsets.push_back(start + offset);
      }
    }
  }
  std::ranges::sort(offsets);
  return offsets;
}

/// With each floating scalar moved at random by a few roundings.
std::shared_ptr<host_input> nudged(workbench& bench, const argument& declared, const host_input& original,
                                   std::mt19937& random) {
  const auto seed = random();
  return bench.input(fmt::format("nudged {} {}", seed, original.key), original.memory.size(),
                     [&](std::span<std::byte> into) {
                       std::mt19937 own(seed);
                       copy_bytes(original.memory.bytes(), into.data());
                       for (const auto& part : parts_of(declared)) {
                         if (!is_floating(part.type.scalar)) continue;
                         std::vector<std::byte> bytes(part.bytes_in(into.size()));
                         part.extract(into, bytes);
                         auto values = values_of({part.type.scalar, bytes});
                         const double most = nudge * precision::of(part.type.scalar).roundoff;
                         std::uniform_real_distribution share(-most, most);
                         // A whole number may be an index or a count.
                         for (auto& value : values)
                           value *= value == std::trunc(value) && std::abs(value) < 0x1p23 ? 1 : 1 + share(own);
                         store(values, part.type.scalar, bytes.data());
                         part.insert(bytes, into);
                       }
                     });
}

bool has_floats(const argument& declared) {
  return std::ranges::any_of(declared.element().fields,
                             [](const record::field& field) { return is_floating(field.type); });
}

}  // namespace

reference_run::reference_run(workbench& bench, const kernel_instance& instance, std::size_t output,
                             const expectation& expect)
    : bench_(bench),
      file_(expect.kind == expectation::form::kernel
                ? reference_file(instance.file, expect, plain_variant(instance.file, bench.facts, instance.plan.size()))
                : instance.file),
      n_(instance.plan.size()),
      output_(output),
      output_bytes_(instance.plan.arguments[output].bytes),
      is_reference_(expect.kind == expectation::form::kernel) {}

launch_plan reference_run::plan_of(const kernel_file& file) const {
  return plan_launch(file, bench_.facts, n_, plain_variant(file, bench_.facts, n_));
}

reference_run::input_list reference_run::inputs() const {
  return kernel_instance(bench_, file_, plan_of(file_)).inputs;
}

std::string reference_run::key() const {
  const auto plan = plan_of(file_);
  auto text =
      fmt::format("{}\n{} {} {}", file_.source, file_.options, to_string(plan.chosen), plan.arguments[output_].result);
  for (std::size_t at = 0; at < plan.arguments.size(); ++at)
    text +=
        fmt::format("\n{} {}", buffer_key(file_.arguments[at], plan.arguments[at]), file_.arguments[at].is_written());
  for (const auto& each : plan.launches) {
    text += fmt::format("\n{} {} {} {}", each.step->entry, each.global, each.local, each.offset);
    for (const auto& [declared, buffer, first, length, value] : each.arguments) {
      text += fmt::format(" {} {} {} {} {} {} {}", name_of(declared->type), declared->type_name,
                          declared->image.channels, buffer.value_or(SIZE_MAX), first, length, value);
      text.append(reinterpret_cast<const char*>(declared->value_bytes.data()), declared->value_bytes.size());
    }
  }
  return "kernel " + fingerprint(text);
}

std::vector<std::size_t> reference_run::launch(const kernel_file& file, input_list inputs, std::span<std::byte> into,
                                               bool find_poison) const {
  const kernel_instance instance(file, plan_of(file), std::move(inputs));
  if (instance.plan.arguments[output_].bytes != into.size())
    throw input_error(file.origin + ": the output's length cannot depend on the variant");
  resident_kernel kernel(bench_, instance, workbench::reference_slots);
  kernel.poison_outputs();
  kernel.restore();
  bench_.progress();
  const auto start = host_clock::now();
  trace commands;
  kernel.enqueue(commands);
  bench_.device.queue().finish();
  // The events leave out what the driver compiled first, and the host's time bounds a clock that runs fast.
  seconds stamped{};
  for (const auto& each : commands.commands()) stamped += read_stamps(each.event).value_or(stamps{}).duration();
  bench_.longest_launch = std::max(bench_.longest_launch, std::min(stamped, since(start)));
  bench_.progress();
  try {
    kernel.check_surroundings();
  } catch (const wrong_result& error) {
    throw wrong_result(fmt::format("the reference kernel {} is at fault: {}", instance.plan.launches.back().step->entry,
                                   error.what()));
  }
  kernel.output(output_)->read(0, into);
  if (!find_poison || !kernel.initial(output_).empty()) return {};
  return poisoned_scalars(*kernel.output(output_), file.arguments[output_].element(), into);
}

void reference_run::run(std::span<std::byte> into) const {
  const auto suspects = launch(file_, inputs(), into, true);
  if (suspects.empty()) return;
  // An integer may equal the poison by chance, but not two of them.
  const std::vector before(into.begin(), into.end());
  for (const auto offset : launch(file_, inputs(), into, true)) {
    if (before[offset] == into[offset] || !std::ranges::binary_search(suspects, offset)) continue;
    const auto& output = file_.arguments[output_];
    throw input_error(fmt::format("{}: the reference kernel {} did not write {}[{}]", file_.origin,
                                  plan_of(file_).launches.back().step->entry, output.name,
                                  offset / (output.layout ? output.layout->size : size_of(output.type.scalar))));
  }
}

std::vector<double> reference_run::values_with(const array_part& part, input_list inputs) const {
  std::vector<std::byte> output(output_bytes_), own(part.bytes_in(output_bytes_));
  launch(file_, std::move(inputs), output);
  part.extract(output, own);
  return values_of({part.type.scalar, own});
}

void reference_run::add_sensitivity(const array_part& part, const std::vector<double>& expected,
                                    std::vector<double>& slack) const {
  // A kernel under test need not agree with the list to show how its elements move.
  const auto before = is_reference_ ? expected : values_with(part, inputs());
  std::vector<double> sizes;
  for (const double value : expected) {
    if (std::isfinite(value) && value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return;
  const double mean = std::reduce(sizes.begin(), sizes.end()) / static_cast<double>(expected.size());
  const double usual = median(sizes);
  std::mt19937 random(1);
  for (int turn = 0; turn < nudges; ++turn) {
    auto moved = inputs();
    for (std::size_t at = 0; at < moved.size(); ++at) {
      if (moved[at] && has_floats(file_.arguments[at]))
        moved[at] = nudged(bench_, file_.arguments[at], *moved[at], random);
    }
    const auto after = values_with(part, std::move(moved));
    for (std::size_t at = 0; at < slack.size(); ++at) {
      // An element that jumps has met a threshold, which is no licence for any value at all. Nor is a mean that a few
      // huge elements make.
      const double size = std::min(mean, 1000 * std::max(usual, std::abs(expected[at])));
      const double move =
          std::min(multiple_of_move * std::abs(after[at] - before[at]), listed_roundoff(part.type.scalar) * size);
      if (move > slack[at]) slack[at] = move;
    }
  }
}

void reference_run::add_own_error(const std::vector<double>& expected, std::vector<double>& slack) const {
  if (std::ranges::any_of(file_.arguments,
                          [](const argument& each) { return each.kind == argument_kind::image || each.layout; }))
    return;
  auto wide = file_;
  wide.source = in_double(file_.source);
  wide.options += " -w";
  auto widened = inputs();
  for (std::size_t at = 0; at < widened.size(); ++at) {
    if (wide.arguments[at].type.scalar != scalar_type::f32) continue;
    wide.arguments[at].type.scalar = scalar_type::f64;
    if (const auto narrow = widened[at]) {
      widened[at] = bench_.input("widened " + narrow->key, 2 * narrow->memory.size(), [&](std::span<std::byte> into) {
        store(values_of({scalar_type::f32, narrow->memory.bytes()}), scalar_type::f64, into.data());
      });
    }
  }
  std::vector<double> precise(slack.size());
  launch(wide, std::move(widened), std::as_writable_bytes(std::span(precise)));
  for (std::size_t at = 0; at < slack.size(); ++at) {
    // A kernel passes if it is no further from the precise value than the reference is.
    if (const double error = std::abs(expected[at] - precise[at]); error <= largest_own_error * std::abs(precise[at]))
      slack[at] += 2 * error;
  }
}

std::vector<double> reference_run::slack(const array_part& part, array_view expected) const {
  const auto values = values_of(expected);
  std::vector<double> slack(values.size());
  // What cannot be found out adds no slack, and leaves the verdict as it was.
  try {
    add_sensitivity(part, values, slack);
    if (is_reference_ && expected.type == scalar_type::f32 &&
        std::ranges::contains(bench_.device.info().features, "fp64"))
      add_own_error(values, slack);
  } catch (const std::exception& error) {
    spdlog::debug("the reference's own errors are unknown: {}", error.what());
  }
  return slack;
}

}  // namespace clgauge

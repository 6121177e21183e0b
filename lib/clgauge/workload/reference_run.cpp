#include "clgauge/workload/reference_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <random>
#include <regex>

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

std::shared_ptr<host_input> input_of(workbench& bench, const std::string& key, scalar_type type,
                                     const std::vector<double>& values) {
  return bench.input(key, values.size() * size_of(type),
                     [&](std::span<std::byte> into) { store(values, type, into.data()); });
}

/// The source with double for each float.
std::string in_double(const std::string& source) {
  std::string text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const auto* lanes : {"", "2", "3", "4", "8", "16"})
    text += fmt::format("#define float{0} double{0}\n#define convert_float{0} convert_double{0}\n", lanes);
  return text + std::regex_replace(source, std::regex(R"((\d\.|\.\d{1,40}|\d[eE][-+]\d{1,3})[fF]\b)"), "$1");
}

std::optional<std::size_t> first_poisoned(const region& memory, value_type type, std::span<const std::byte> contents) {
  const auto width = size_of(type.scalar);
  for (std::size_t at = 0; at < contents.size() / width; ++at) {
    if (memory.is_poison(at * width, contents.subspan(at * width, width)) && !type.is_padding(at)) return at;
  }
  return std::nullopt;
}

}  // namespace

reference_run::reference_run(workbench& bench, const kernel_instance& instance, std::size_t output,
                             const expectation& expect)
    : bench_(bench),
      file_(instance.file),
      n_(static_cast<std::size_t>(instance.plan.numbers.at("n"))),
      arguments_(expect.kernel.arguments),
      output_(file_.arguments[output].name),
      is_reference_(expect.kind == expectation::form::kernel) {
  file_.origin = expect.origin;
  if (!is_reference_) {
    for (const auto& each : file_.arguments) arguments_.push_back(each.name);
    return;
  }
  file_.source = expect.kernel.source;
  file_.entry = expect.kernel.entry;
  file_.global = expect.kernel.global;
  file_.local = expect.kernel.local;
  std::erase_if(file_.arguments, [&](const argument& each) {
    return each.kind == argument_kind::local && std::ranges::count(arguments_, each.name) == 0;
  });
}

std::string reference_run::key() const {
  const auto plan = plan_launch(file_, bench_.facts, n_, plain_variant(file_, bench_.facts, n_));
  auto key = fmt::format("kernel {} {} {} {} {} of {}", fingerprint(file_.source + '\0' + file_.options), file_.entry,
                         to_string(plan.chosen), fmt::join(plan.global, "x"), output_, fmt::join(arguments_, ","));
  for (std::size_t at = 0; at < plan.arguments.size(); ++at) {
    const auto& declared = file_.arguments[at];
    const auto& planned = plan.arguments[at];
    digest value;
    value.add(0, planned.value);
    key += fmt::format(" {}:{}:{}:{}:{}:{}:{}", declared.name, name_of(declared.type), static_cast<int>(declared.kind),
                       declared.is_written(), planned.bytes, planned.width, value.hex());
  }
  return key;
}

void reference_run::run(std::span<std::byte> into) const { run(file_, nullptr, into); }

void reference_run::run(kernel_file file, const input_change& change, std::span<std::byte> into) const {
  const auto plan_of = [&](const kernel_file& which) {
    return plan_launch(which, bench_.facts, n_, plain_variant(which, bench_.facts, n_));
  };
  // Only after the inputs are made are the arguments put in the reference's order: their seeds come from the file's.
  const kernel_instance original(bench_, file_, plan_of(file_));
  auto plan = plan_of(file);
  const auto declared = std::exchange(file.arguments, {});
  const auto planned = std::exchange(plan.arguments, {});
  std::vector<std::shared_ptr<host_input>> inputs;
  for (const auto& name : arguments_) {
    const auto at = static_cast<std::size_t>(std::ranges::find(declared, name, &argument::name) - declared.begin());
    file.arguments.push_back(declared[at]);
    plan.arguments.push_back(planned[at]);
    const auto type = file_.arguments[at].type.scalar;
    const auto& input = original.inputs[at];
    inputs.push_back(input && change && is_floating(type) ? change(*input, type) : input);
  }
  const auto place = static_cast<std::size_t>(std::ranges::find(arguments_, output_) - arguments_.begin());
  if (plan.arguments[place].bytes != into.size())
    throw input_error(file.origin + ": the output's length cannot depend on the variant");
  const kernel_instance passed(file, std::move(plan), std::move(inputs));
  resident_kernel kernel(bench_, passed, workbench::reference_slots);
  const auto launch = [&] {
    kernel.poison_outputs();
    kernel.restore();
    bench_.progress();
    const auto start = host_clock::now();
    auto launched = kernel.enqueue();
    launched.wait();
    // The event leaves out what the driver compiled first, and the host's time bounds a clock that runs fast.
    const auto stamped = read_stamps(launched).value_or(stamps{}).duration();
    bench_.longest_launch = std::max(bench_.longest_launch, std::min(stamped, since(start)));
    bench_.progress();
    try {
      kernel.check_surroundings();
    } catch (const wrong_result& error) {
      throw wrong_result(fmt::format("the reference kernel {} is at fault: {}", file.entry, error.what()));
    }
    kernel.output(place)->read(0, into);
  };
  launch();
  const auto type = file.arguments[place].type;
  if (change || passed.inputs[place] || !first_poisoned(*kernel.output(place), type, into)) return;
  // An integer may equal the poison by chance, but not two of them.
  const std::vector before(into.begin(), into.end());
  launch();
  const auto width = size_of(type.scalar);
  for (std::size_t at = 0; at < into.size() / width; ++at) {
    const auto element = into.subspan(at * width, width);
    if (kernel.output(place)->is_poison(at * width, element) && before[at * width] != element[0] &&
        !type.is_padding(at))
      throw input_error(
          fmt::format("{}: the reference kernel {} did not write {}[{}]", file.origin, file.entry, output_, at));
  }
}

void reference_run::add_sensitivity(array_view expected, std::vector<double>& slack) const {
  std::vector<std::byte> output(expected.bytes.size());
  // A kernel under test need not agree with the list to show how its elements move.
  if (!is_reference_)
    run(
        file_,
        [&](const host_input& same, scalar_type type) {
          return input_of(bench_, same.key, type, values_of({type, same.memory.bytes()}));
        },
        output);
  const auto before = values_of(is_reference_ ? expected : array_view{expected.type, output});
  double mean = 0;
  for (const double value : values_of(expected))
    mean += std::isfinite(value) ? std::abs(value) / static_cast<double>(before.size()) : 0;
  for (int turn = 0; turn < nudges; ++turn) {
    std::mt19937 random(turn);
    const auto nudged = [&](const host_input& original, scalar_type type) {
      auto values = values_of({type, original.memory.bytes()});
      const double most = nudge * precision::of(type).roundoff;
      std::uniform_real_distribution share(-most, most);
      // A whole number may be an index or a count.
      for (auto& value : values)
        value *= value == std::trunc(value) && std::abs(value) < 0x1p23 ? 1 : 1 + share(random);
      return input_of(bench_, fmt::format("nudged {} {} {}", turn, random(), original.key), type, values);
    };
    run(file_, nudged, output);
    const auto after = values_of({expected.type, output});
    for (std::size_t at = 0; at < slack.size(); ++at) {
      // An element that jumps has met a threshold, which is no licence for any value at all.
      const double move =
          std::min(multiple_of_move * std::abs(after[at] - before[at]), listed_roundoff(expected.type) * mean);
      if (move > slack[at]) slack[at] = move;
    }
  }
}

void reference_run::add_own_error(array_view expected, std::vector<double>& slack) const {
  auto wide = file_;
  wide.source = in_double(file_.source);
  wide.options += " -w";
  for (auto& each : wide.arguments) {
    if (each.kind == argument_kind::image) return;
    if (each.type.scalar == scalar_type::f32) each.type.scalar = scalar_type::f64;
  }
  const auto widened = [&](const host_input& original, scalar_type type) {
    const auto values = values_of({type, original.memory.bytes()});
    return input_of(bench_, "widened " + original.key, type == scalar_type::f32 ? scalar_type::f64 : type, values);
  };
  std::vector<double> precise(slack.size());
  run(std::move(wide), widened, std::as_writable_bytes(std::span(precise)));
  const auto rounded = values_of(expected);
  for (std::size_t at = 0; at < slack.size(); ++at) {
    // A kernel passes if it is no further from the precise value than the reference is.
    if (const double error = std::abs(rounded[at] - precise[at]); error <= largest_own_error * std::abs(precise[at]))
      slack[at] += 2 * error;
  }
}

std::vector<double> reference_run::slack(array_view expected) const {
  std::vector<double> slack(expected.size());
  // What cannot be found out adds no slack, and leaves the verdict as it was.
  try {
    add_sensitivity(expected, slack);
    if (is_reference_ && expected.type == scalar_type::f32 &&
        std::ranges::count(bench_.device.info().features, "fp64") > 0)
      add_own_error(expected, slack);
  } catch (const std::exception& error) {
    spdlog::debug("the reference's own errors are unknown: {}", error.what());
  }
  return slack;
}

}  // namespace clgauge

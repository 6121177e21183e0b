#include "clgauge/workload/references.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/spec/array_file.hpp"
#include "clgauge/verify/fill.hpp"
#include "clgauge/verify/listed.hpp"
#include "clgauge/verify/total.hpp"
#include "clgauge/workload/reference_run.hpp"

namespace clgauge {
namespace {

class output_check {
 public:
  output_check(workbench& bench, const kernel_instance& instance, std::size_t argument, const expectation& expect,
               const region& memory)
      : bench_(bench),
        instance_(instance),
        argument_(argument),
        declared_(instance.file.arguments[argument]),
        expect_(expect),
        memory_(memory),
        names_(instance.names(argument)) {}

  check_report run() {
    auto question = fmt::format("{} {}", declared_.any_order, bench_.device.info().embedded_profile);
    if (const auto& limit = expect_.allowed) {
      question += fmt::format(" {} {} {} {}", limit->absolute, limit->relative, limit->mean_absolute.value_or(-1),
                              limit->mean_relative.value_or(-1));
    }
    key_ = reference_key();
    return bench_.passed.check(fmt::format("{} {} {}", question, depth(), key_), memory_, [&] {
      const auto parts = parts_of(declared_);
      if (parts[0].is_whole()) return compare(parts[0], memory_);
      std::vector<std::byte> contents(memory_.size());
      memory_.read(0, contents);
      check_report report;
      for (const auto& part : parts) {
        const host_region own(part.bytes_in(contents.size()));
        part.extract(contents, own.bytes());
        report += compare(part, own);
      }
      return report;
    });
  }

 private:
  [[nodiscard]] std::size_t terms() const { return evaluate_count(expect_.terms, instance_.plan.numbers); }

  /// A sequence has that of its widest launch, whose groups the others add up.
  [[nodiscard]] double depth() const {
    if (expect_.kind != expectation::form::sum) return 0;
    if (expect_.depth) return evaluate(*expect_.depth, instance_.plan.numbers);
    const auto& launches = instance_.plan.launches;
    const auto& widest = *std::ranges::max_element(launches, {}, &planned_launch::work_items);
    return usual_depth(terms(), widest.work_items(), widest.group_size(),
                       memory_.size() / size_of(declared_.type.scalar));
  }

  [[nodiscard]] array_file stored() const { return {expect_.file, declared_, instance_.plan.numbers, expect_.origin}; }

  /// Spells out all that the expected values and their bounds depend on.
  [[nodiscard]] std::string reference_key() const {
    const auto& planned = instance_.plan.arguments;
    auto key = name_of(declared_.type) + " ";
    key += expect_.kind == expectation::form::sum ? std::to_string(terms()) : buffer_key(declared_, planned[argument_]);
    if (expect_.kind == expectation::form::file) key += stored().identity();
    if (expect_.kind >= expectation::form::kernel) key += reference_run(bench_, instance_, argument_, expect_).key();
    for (const auto& [field, source] : expect_.formulas)
      key += fmt::format(" {}.{}={}", declared_.layout ? declared_.name : "", field,
                         signature(source, instance_.plan.numbers));
    for (std::size_t at = 0; at < instance_.inputs.size(); ++at) {
      const auto& each = instance_.file.arguments[at];
      if (instance_.inputs[at])
        key += fmt::format(" {}={} {}", each.name, instance_.inputs[at]->key, buffer_key(each, planned[at]));
    }
    return key;
  }

  check_report compare(const array_part& part, const region& memory) {
    const output_array output{part.name, part.type, memory};
    if (expect_.kind >= expectation::form::kernel || declared_.any_order) return compare_with_list(part, output);
    // A field of which nothing is said stays as it was.
    const expression unchanged(part.name, expect_.origin);
    const auto* formula = part.among(expect_.formulas);
    const element_reference reference{
        formula != nullptr ? *formula : unchanged,
        names_,
        precision::of_output(part.type.scalar, names_.arrays, bench_.device.info().embedded_profile),
        expect_.allowed,
        bench_.progress,
        {},
        part.write_error()};
    if (expect_.kind == expectation::form::each) return compare_elements(output, reference);
    const auto expected = bench_.cache.get<total>(
        "total " + key_, 0, [&] { return std::make_shared<total>(sum_terms(reference, terms())); });
    return compare_total(output, reference, *expected, depth());
  }

  check_report compare_with_list(const array_part& part, const output_array& output) {
    const reference_run again(bench_, instance_, argument_, expect_);
    const auto whole = bench_.input("expected " + key_, memory_.size(), [&](std::span<std::byte> into) {
      if (expect_.kind == expectation::form::kernel) return again.run(into);
      if (expect_.kind == expectation::form::file) {
        stored().require(instance_.plan.arguments[argument_].count);
        return stored().read(into, array_file::role::reference);
      }
      std::vector<std::byte> values(part.bytes_in(into.size()));
      fill_array(expect_.formulas.at(0).second, names_, part.type.scalar, values);
      part.insert(values, into);
    });
    const auto listed = part_of(bench_, whole, part);
    std::shared_ptr<std::vector<double>> slack;
    const auto find_slack = [&] {
      const array_view expected{part.type.scalar, listed->memory.bytes()};
      slack = bench_.cache.get<std::vector<double>>(
          "slack " + listed->key + again.key(), expected.size() * sizeof(double),
          [&] { return std::make_shared<std::vector<double>>(again.slack(part, expected)); });
      return std::span<const double>(*slack);
    };
    return compare_listed(output, {listed->memory.bytes(), expect_.allowed, expect_.origin, names_.arrays,
                                   declared_.any_order, find_slack, part.write_error()});
  }

  workbench& bench_;
  const kernel_instance& instance_;
  std::size_t argument_;
  const argument& declared_;
  const expectation& expect_;
  const region& memory_;
  scope names_;
  std::string key_;
};

}  // namespace

check_report check_output(workbench& bench, const kernel_instance& instance, std::size_t argument,
                          const region& output) {
  check_report report;
  for (const auto& expect : instance.file.arguments[argument].expect) {
    try {
      const auto passed = output_check(bench, instance, argument, expect, output).run();
      // The first is the reference proper; a recipe's further checks only narrow it.
      if (report.elements == 0) report = passed;
    } catch (const wrong_result& error) {
      if (report.elements == 0 || instance.file.arguments[argument].expect.front().allowed) throw;
      throw wrong_result(
          fmt::format("{}. The device is within the specification, and this recipe asks for more", error.what()));
    }
  }
  return report;
}

}  // namespace clgauge

#include "clgauge/workload/references.hpp"

#include <fmt/format.h>

#include "clgauge/verify/array_file.hpp"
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
        expect_(expect),
        output_{instance.file.arguments[argument].name, instance.file.arguments[argument].type, memory},
        names_(instance.names()),
        reference_{expect.formula, names_,
                   precision::of_output(output_.type.scalar, names_.arrays, bench.device.info().embedded_profile),
                   expect.allowed, bench.progress} {}

  check_report run() {
    auto question = fmt::format("{} {}", any_order(), bench_.device.info().embedded_profile);
    if (const auto& limit = expect_.allowed) {
      question += fmt::format(" {} {} {} {}", limit->absolute, limit->relative, limit->mean_absolute.value_or(-1),
                              limit->mean_relative.value_or(-1));
    }
    const auto subject = reference_key();
    const double additions = depth();
    return bench_.passed.check(fmt::format("{} {} {}", question, additions, subject), output_.memory, [&] {
      if (expect_.kind == expectation::form::each && !any_order()) return compare_elements(output_, reference_);
      if (expect_.kind != expectation::form::sum) return compare_with_list(subject);
      const auto expected = bench_.cache.get<total>(
          "total " + subject, 0, [&] { return std::make_shared<total>(sum_terms(reference_, terms())); });
      return compare_total(output_, reference_, *expected, additions);
    });
  }

 private:
  [[nodiscard]] std::size_t terms() const { return evaluate_count(expect_.terms, instance_.plan.numbers); }

  [[nodiscard]] double depth() const {
    if (expect_.kind != expectation::form::sum) return 0;
    if (expect_.depth) return evaluate(*expect_.depth, instance_.plan.numbers);
    return usual_depth(terms(), instance_.plan.work_items(), instance_.plan.group_size(),
                       output_.memory.size() / size_of(output_.type.scalar));
  }

  [[nodiscard]] array_file stored() const {
    return {expect_.file, output_.type.scalar, instance_.plan.arguments[argument_].elements, expect_.origin};
  }

  /// Spells out all that the expected values and their bounds depend on.
  [[nodiscard]] std::string reference_key() const {
    auto key = name_of(output_.type) + " ";
    if (expect_.kind == expectation::form::file) key += stored().identity();
    if (expect_.kind >= expectation::form::kernel) {
      key += reference_run(bench_, instance_, argument_, expect_).key();
    } else {
      key += fmt::format("{} {} {}", output_.memory.size() * (expect_.kind == expectation::form::each ? 1 : 0),
                         expect_.kind == expectation::form::sum ? terms() : 0,
                         signature(expect_.formula, instance_.plan.numbers));
    }
    for (std::size_t at = 0; at < instance_.inputs.size(); ++at) {
      if (instance_.inputs[at])
        key += fmt::format(" {}={}", instance_.file.arguments[at].name, instance_.inputs[at]->key);
    }
    return key;
  }

  [[nodiscard]] bool any_order() const { return instance_.file.arguments[argument_].any_order; }

  check_report compare_with_list(const std::string& key) {
    const auto type = output_.type.scalar;
    const reference_run again(bench_, instance_, argument_, expect_);
    const auto listed = bench_.input("expected " + key, output_.memory.size(), [&](std::span<std::byte> into) {
      if (expect_.kind == expectation::form::file) return stored().read(into);
      if (expect_.kind == expectation::form::kernel) return again.run(into);
      fill_array(expect_.formula, names_, type, into);
    });
    std::shared_ptr<std::vector<double>> slack;
    const auto find_slack = [&] {
      const array_view expected{type, listed->memory.bytes()};
      slack = bench_.cache.get<std::vector<double>>("slack " + key, expected.size() * sizeof(double), [&] {
        return std::make_shared<std::vector<double>>(again.slack(expected));
      });
      return std::span<const double>(*slack);
    };
    return compare_listed(
        output_, {listed->memory.bytes(), expect_.allowed, expect_.origin, names_.arrays, any_order(), find_slack});
  }

  workbench& bench_;
  const kernel_instance& instance_;
  std::size_t argument_;
  const expectation& expect_;
  output_array output_;
  scope names_;
  element_reference reference_;
};

}  // namespace

check_report check_output(workbench& bench, const kernel_instance& instance, std::size_t argument,
                          const region& output) {
  check_report report;
  for (const auto& expect : instance.file.arguments[argument].expect) {
    const auto passed = output_check(bench, instance, argument, expect, output).run();
    // The first is the reference proper; a recipe's further checks only narrow it.
    if (report.elements == 0) report = passed;
  }
  return report;
}

}  // namespace clgauge

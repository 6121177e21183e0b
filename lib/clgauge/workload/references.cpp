#include "clgauge/workload/references.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/device/stamps.hpp"
#include "clgauge/spec/launch_plan.hpp"
#include "clgauge/verify/array_file.hpp"
#include "clgauge/verify/fill.hpp"
#include "clgauge/verify/total.hpp"
#include "clgauge/workload/resident_kernel.hpp"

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
        reference_{expect.formula, names_, precision::of(output_.type.scalar, bench.device.info().embedded_profile),
                   expect.allowed, bench.progress} {}

  check_report run() {
    auto question = name_of(output_.type);
    if (const auto& limit = expect_.allowed) {
      question += fmt::format(" {} {} {} {}", limit->absolute, limit->relative, limit->mean_absolute.value_or(-1),
                              limit->mean_relative.value_or(-1));
    }
    const auto subject = reference_key();
    const double additions = depth();
    return bench_.passed.check(fmt::format("{} {} {}", question, additions, subject), output_.memory, [&] {
      if (expect_.kind == expectation::form::each) return compare_elements(output_, reference_);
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

  /// Spells out all that the expected values depend on.
  [[nodiscard]] std::string reference_key() const {
    if (expect_.kind == expectation::form::file) return stored().identity();
    const bool by_kernel = expect_.kind == expectation::form::kernel;
    auto key =
        by_kernel ? fmt::format("kernel {} {} {} {}", fingerprint(expect_.kernel.source + instance_.file.options),
                                expect_.origin, output_.memory.size(), instance_.plan.numbers.at("n"))
                  : fmt::format("{} {} {}", name_of(output_.type), expect_.kind == expectation::form::sum ? terms() : 0,
                                signature(expect_.formula, instance_.plan.numbers));
    for (std::size_t at = 0; at < instance_.inputs.size(); ++at) {
      if (instance_.inputs[at])
        key += fmt::format(" {}={}", instance_.file.arguments[at].name, instance_.inputs[at]->key);
    }
    return key;
  }

  check_report compare_with_list(const std::string& key) {
    const auto listed = bench_.input(key, output_.memory.size(), [&](std::span<std::byte> into) {
      if (expect_.kind == expectation::form::file) return stored().read(into);
      run_reference_kernel(into);
    });
    return compare_listed(output_, listed->memory.bytes(), expect_.allowed, expect_.origin, names_.arrays);
  }

  /// The reference runs as the plain variant, whichever variant it is a reference for.
  void run_reference_kernel(std::span<std::byte> into) {
    const auto& wanted = expect_.kernel;
    const auto n = static_cast<std::size_t>(instance_.plan.numbers.at("n"));
    auto file = instance_.file;
    file.origin = expect_.origin;
    file.source = wanted.source;
    file.entry = wanted.entry;
    file.global = wanted.global;
    file.local = wanted.local;
    std::erase_if(file.arguments, [&](const argument& each) {
      return each.kind == argument_kind::local && std::ranges::count(wanted.arguments, each.name) == 0;
    });
    kernel_instance passed(bench_, file, plan_launch(file, bench_.facts, n, plain_variant(file, bench_.facts, n)));
    // Only now are the arguments put in the reference's order: their seeds and values come from the file's.
    const auto declared = std::exchange(file.arguments, {});
    const auto planned = std::exchange(passed.plan.arguments, {});
    const auto inputs = std::exchange(passed.inputs, {});
    for (const auto& name : wanted.arguments) {
      const auto at = static_cast<std::size_t>(std::ranges::find(declared, name, &argument::name) - declared.begin());
      file.arguments.push_back(declared[at]);
      passed.plan.arguments.push_back(planned[at]);
      passed.inputs.push_back(inputs[at]);
    }
    const auto place =
        static_cast<std::size_t>(std::ranges::find(wanted.arguments, output_.name) - wanted.arguments.begin());
    if (passed.plan.arguments[place].bytes != into.size())
      throw input_error(expect_.origin + ": the output's length cannot depend on the variant");
    resident_kernel kernel(bench_, passed, workbench::reference_slots);
    kernel.poison_outputs();
    kernel.restore();
    bench_.progress();
    const auto start = host_clock::now();
    auto launch = kernel.enqueue();
    launch.wait();
    // The event leaves out what the driver compiled first, and the host's time bounds a clock that runs fast.
    const auto stamped = read_stamps(launch).value_or(stamps{}).duration();
    bench_.longest_launch = std::max(bench_.longest_launch, std::min(stamped, since(start)));
    bench_.progress();
    try {
      kernel.check_surroundings();
    } catch (const wrong_result& error) {
      throw wrong_result(fmt::format("the reference kernel {} is at fault: {}", wanted.entry, error.what()));
    }
    kernel.output(place)->read(0, into);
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

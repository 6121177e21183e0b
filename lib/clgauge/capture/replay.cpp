#include "clgauge/capture/replay.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/capture/typed_form.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/spec/combinations.hpp"
#include "clgauge/verify/listed.hpp"
#include "clgauge/workload/preparation.hpp"
#include "clgauge/workload/references.hpp"
#include "clgauge/workload/resident_kernel.hpp"

namespace clgauge {
namespace {

using role = buffer_form::role;

/// A race shows only now and then, so a quick launch is repeated this often, or for this long.
constexpr int fewest_launches = 3, most_launches = 64;
constexpr seconds repeating{0.1};
/// An output that varies may be off by this many times the most that was seen, up to that share of its elements' size.
constexpr double margin = 8;
constexpr double widest_tolerance = 0.01;

/// What the launches did to one buffer.
struct observation {
  std::string fault;
  std::set<std::string> digests;
  double deviation = 0;  ///< the largest, of a floating type, as a number and as a share of the elements' size
  double share = HUGE_VAL;

  [[nodiscard]] bool varies() const { return digests.size() > 1; }
};

class replayer {
 public:
  replayer(workbench& bench, const captured_launch& launch, const std::filesystem::path& draft)
      : bench_(bench), launch_(launch), draft_(draft), form_(untyped_form(launch)) {}

  replay_outcome run() {
    try {
      auto loadable = form_;
      loadable.buffers.at(0).use = role::output;
      form_ = typed_form(bench_, launch_, load(loadable), draft_.parent_path());
      if (launch_.changed_nothing()) find_outputs();
      loosen_checks();
    } catch (const std::exception& error) {
      return {false, error.what(), kernel_file_text(launch_, form_)};
    }
    return {true, fmt::format("{}", fmt::join(remarks_, "; ")), kernel_file_text(launch_, form_)};
  }

 private:
  [[nodiscard]] kernel_file load(const launch_form& form) const {
    replace_file(draft_, kernel_file_text(launch_, form));
    return load_kernel_file(draft_).at(0);
  }

  void measure_deviation(const argument& declared, const region& output, std::size_t at, observation& seen) const {
    if (declared.layout || !is_floating(declared.type.scalar)) return;
    const auto stored = read_file(draft_.parent_path() / launch_.memories[at].after, SIZE_MAX);
    std::vector<std::byte> got(output.size());
    output.read(0, got);
    const array_view expected{declared.type.scalar, std::as_bytes(std::span(stored))};
    for (std::size_t index = 0; index < expected.size(); ++index)
      seen.deviation = std::max(seen.deviation,
                                std::abs(clgauge::load({expected.type, got}, index) - clgauge::load(expected, index)));
    seen.share = seen.deviation / operand_size(expected);
  }

  /// By buffer.
  [[nodiscard]] std::vector<observation> observe(const launch_form& form) const {
    const auto loaded = std::make_shared<const kernel_file>(load(form));
    const auto n = loaded->sizes.at(0);
    const auto file = prepared(bench_, loaded, n);
    const kernel_instance instance(bench_, *file,
                                   plan_launch(*file, bench_.facts, n, plain_variant(*file, bench_.facts, n)));
    resident_kernel kernel(bench_, instance);
    std::vector<observation> all(form.buffers.size());
    auto start = host_clock::now();
    for (int count = 0; count < fewest_launches || (count < most_launches && since(start) < repeating); ++count) {
      kernel.poison_outputs();
      kernel.restore();
      trace commands;
      kernel.enqueue(commands);
      bench_.device.finish();
      bench_.progress();
      kernel.check_surroundings();
      for (std::size_t at = 0; at < all.size(); ++at) {
        if (form.buffers[at].use != role::output) continue;
        const auto& output = *kernel.output(at);
        if (!all[at].digests.insert(output.contents_digest().hex()).second) continue;
        try {
          check_output(bench_, instance, at, output);
        } catch (const wrong_result& error) {
          all[at].fault = error.what();
          measure_deviation(file->arguments[at], output, at, all[at]);
        }
      }
      if (count == 0) start = host_clock::now();
    }
    return all;
  }

  /// The launch wrote only what was there already. An output is then a buffer that gets there from poison too.
  void find_outputs() {
    for (auto& each : form_.buffers) {
      if (each.use == role::output && !each.image_keys.empty()) each.use = role::unchecked;
    }
    for (std::size_t at = form_.buffers.size(); at-- > 0;) {
      if (!form_.buffers[at].may_be_written) continue;
      auto tried = form_;
      tried.buffers[at].use = role::output;
      tried.buffers[at].has_input = false;
      if (observe(tried)[at].fault.empty()) form_ = tried;
    }
    if (!std::ranges::contains(form_.buffers, role::output, &buffer_form::use))
      throw std::runtime_error("no launch changed its memory, so there is nothing to check");
  }

  void loosen_check(std::size_t at, const observation& seen) {
    auto& own = form_.buffers[at];
    auto sorted = form_;
    sorted.buffers[at].any_order = true;
    if (parse_type(own.type) && observe(sorted)[at].fault.empty()) {
      own.any_order = true;
      own.remark = "its order varies from launch to launch";
    } else if (!seen.varies()) {
      throw wrong_result("it differs from what the application got: " + seen.fault);
    } else if (seen.deviation > 0 && margin * seen.share < widest_tolerance) {
      own.tolerance = margin * seen.deviation;
      own.remark = fmt::format("it varies by up to {:.2g} from launch to launch", seen.deviation);
    } else {
      own.use = role::unchecked;
      own.remark = "it varies from launch to launch, and is not checked";
    }
    remarks_.push_back(own.name + ": " + own.remark);
  }

  void loosen_checks() {
    const auto seen = observe(form_);
    for (std::size_t at = 0; at < seen.size(); ++at) {
      if (!seen[at].fault.empty()) loosen_check(at, seen[at]);
    }
    if (!std::ranges::contains(form_.buffers, role::output, &buffer_form::use))
      throw std::runtime_error("its output varies from launch to launch, so there is nothing to hold it to");
  }

  workbench& bench_;
  const captured_launch& launch_;
  const std::filesystem::path& draft_;
  launch_form form_;
  std::vector<std::string> remarks_;
};

}  // namespace

replay_outcome replay(workbench& bench, const captured_launch& launch, const std::filesystem::path& draft) {
  bench.own_kernels = true;
  bench.prepared_files.clear();
  return replayer(bench, launch, draft).run();
}

}  // namespace clgauge

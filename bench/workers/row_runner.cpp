#include "workers/row_runner.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/device_probe.hpp"

namespace clgauge {
namespace {

/// A default size is left out if one launch would take longer.
constexpr seconds longest_default_launch{0.5};
/// Even a simple kernel's element takes a simulator about this many of the device probe's steps.
constexpr double steps_per_element = 8;

/// The device or the host ran out of memory after all.
struct out_of_memory : unsupported {
  using unsupported::unsupported;
};

std::string allocation_failure(const compute::opencl_error& error) {
  return fmt::format("the driver could not allocate the buffers: {}", error.what());
}

}  // namespace

row_runner::row_runner(workbench& bench, const device_traits& traits, const timing_loop& loop,
                       const std::function<void(const std::string&)>& announce)
    : bench_(bench), tools_(bench, traits, loop), announce_(announce), ahead_(bench), tuner_(tools_, ahead_, announce) {
  bench.facts = facts_of(bench.device.info(), traits);
  bench.announce = announce;
  bench.zero_copy = traits.zero_copy;
  bench.device.uses_checksums = !bench.device.info().unified_memory && !bench.facts.slow;
}

void row_runner::require_feasible(const row& subject) const {
  const seconds launch(static_cast<double>(subject.size) * steps_per_element / tools_.traits.steps_per_second);
  if (bench_.facts.slow && subject.default_size && subject.kernel && launch > longest_default_launch) {
    throw unsupported(
        fmt::format("a launch would take about {} on this device; name the size with --sizes to run it all the same",
                    format_time(launch)));
  }
}

row_outcome row_runner::visit(const row& subject, const row_request& request) {
  if (request.stage == row_request::step::revisit &&
      !(buffers_.contains(request.name) && bench_.cache.has_all(buffers_[request.name])))
    return {};
  if (!tools_.traits.fault.empty()) throw std::runtime_error(tools_.traits.fault);
  const auto choice = request.pinned ? tuner::choice{*request.pinned, std::nullopt} : tuner_.choose(subject, request);
  announce_(to_string(choice.chosen));
  bench_.cache.take_used_keys();
  auto& checked = visited_.emplace(tools_, subject, choice.chosen);
  const auto start = host_clock::now();
  auto row = checked.measure(request);
  const auto checked_load = checked.load_time();
  visited_.reset();
  row.tuning = choice.report;
  buffers_[request.name] = bench_.cache.take_used_keys();
  if (!subject.tuned && row.summary == statistic::lower_quartile) tuner_.note_plain(subject, row.real_time() * 1e-9);
  // The opening check is left out, since the first one builds and computes references. It adds about half.
  return {.measured = std::move(row), .visit_time = 1.5 * (since(start) - checked_load).count()};
}

row_outcome row_runner::check(const row& subject, const row_request& request) {
  measurement passed{subject.name()};
  row_outcome outcome;
  std::size_t checked = 0;
  std::exception_ptr obstacle;
  // A sanitizer's time for a launch grows with all the buffers that exist, used or not.
  if (!bench_.device.guard_zones()) bench_.cache.clear();
  const auto variants = tuner_.variants_to_check(subject, request.exhaustive);
  if (subject.tuned) {
    for (const auto& candidate : variants) ahead_.expect(subject, candidate, 0);
  }
  for (const auto& candidate : variants) {
    announce_(to_string(candidate));
    try {
      const auto made = ahead_.make(subject, candidate);
      sampler taker(tools_, *made, false);
      // Twice, with different poison: an integer that was never written could equal one of them.
      if (bench_.device.guard_zones()) taker.check();
      const auto report = taker.check();
      if (bench_.device.guard_zones() && !subject.tuned) taker.check_repeatedly(request.more_checks);
      ahead_.note(taker.first_unit_excess(), taker.declared().footprint);
      passed.check = {report.elements, std::max(passed.check.max_error, report.max_error)};
      if (checked++ == 0 && request.show > 0) outcome.shown = made->show(request.show);
    } catch (const unsupported&) {
      obstacle = std::current_exception();
    } catch (const wrong_result& error) {
      throw wrong_result(subject.tuned ? fmt::format("with {}: {}", to_string(candidate), error.what()) : error.what());
    }
  }
  if (checked == 0) std::rethrow_exception(obstacle);
  if (subject.tuned) passed.tuning = {variants.size(), checked};
  outcome.measured = passed;
  return outcome;
}

row_outcome row_runner::attempt(const row& subject, const row_request& request) {
  try {
    require_feasible(subject);
    bench_.longest_launch = {};
    ahead_.cancel();
    auto outcome = request.stage == row_request::step::check ? check(subject, request) : visit(subject, request);
    if (outcome.measured && !request.keep_samples) outcome.measured->samples.clear();
    outcome.longest_launch = bench_.longest_launch.count();
    return outcome;
  } catch (const std::bad_alloc&) {
    throw out_of_memory("the host ran out of memory");
  } catch (const compute::opencl_error& error) {
    const auto code = error.error_code();
    if (code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_OUT_OF_HOST_MEMORY && code != CL_INVALID_BUFFER_SIZE)
      throw;
    throw out_of_memory(allocation_failure(error));
  }
}

row_outcome row_runner::attempt_twice(const row& subject, const row_request& request) {
  const bool had_buffers = bench_.cache.held() > 0;
  try {
    return attempt(subject, request);
  } catch (const out_of_memory&) {
    visited_.reset();
  } catch (const compute::opencl_error& error) {
    // Some drivers say this for a failed allocation, and others for a kernel that crashed or hung.
    if (error.error_code() != CL_OUT_OF_RESOURCES) throw;
    visited_.reset();
    if (bench_.lacks_reserved_room()) throw unsupported(allocation_failure(error));
    if (!had_buffers) throw;
  }
  // What is in the cache for other rows may be all that stands in the way.
  bench_.cache.clear();
  return attempt(subject, request);
}

row_outcome row_runner::run(const row& subject, const row_request& request) {
  try {
    return attempt_twice(subject, request);
  } catch (const unsupported& error) {
    bench_.device.finish();
    visited_.reset();
    return without_result(subject.name(), status::unsupported, error.what());
  } catch (const wrong_result& error) {
    return without_result(subject.name(), status::wrong, error.what());
  } catch (const input_error& error) {
    auto outcome = without_result(subject.name(), status::failed, error.what());
    outcome.bad_input = true;
    return outcome;
  } catch (const compute::opencl_error& error) {
    return without_result(subject.name(), status::failed,
                          fmt::format("OpenCL error {}: {}", error.error_code(), error.what()));
  } catch (const std::exception& error) {
    return without_result(subject.name(), status::failed, error.what());
  }
}

}  // namespace clgauge

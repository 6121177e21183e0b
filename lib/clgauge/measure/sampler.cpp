#include "clgauge/measure/sampler.hpp"

#include <algorithm>

namespace clgauge {
namespace {

std::optional<stamps> read_stamps(const compute::event& event) {
  stamps read;
  const auto get = [&](cl_profiling_info which, std::uint64_t& into) {
    return clGetEventProfilingInfo(event.get(), which, sizeof into, &into, nullptr) == CL_SUCCESS;
  };
  if (!get(CL_PROFILING_COMMAND_START, read.start) || !get(CL_PROFILING_COMMAND_END, read.end)) return std::nullopt;
  get(CL_PROFILING_COMMAND_QUEUED, read.queued);
  return read;
}

void wait_for(const trace& commands) {
  // The last event first: the others are then done, and the thread sleeps only once.
  for (auto each = commands.commands().rbegin(); each != commands.commands().rend(); ++each) {
    auto event = each->event;
    if (event.status() > CL_COMPLETE) event.wait();
    // A wait that returns early must not stop the clock.
    cl_int state = CL_COMPLETE;
    while ((state = event.status()) > CL_COMPLETE) {
    }
    if (state < CL_COMPLETE) throw compute::opencl_error(state);
  }
}

void add_device_times(const trace& commands, sample& taken) {
  std::optional<stamps> span;
  for (const auto& command : commands.commands()) {
    const auto read = read_stamps(command.event);
    if (!read) return;
    // One command that is out of order must not hide within the span of the others.
    if (read->end < read->start) {
      taken.device = read;
      return;
    }
    span = span ? stamps{std::min(span->queued, read->queued), std::min(span->start, read->start),
                         std::max(span->end, read->end)}
                : *read;
    if (!command.phase.empty()) taken.event_phases[command.phase] += read->duration();
    taken.transfers = taken.transfers || command.event.get_command_type() != CL_COMMAND_NDRANGE_KERNEL;
  }
  taken.device = span;
}

}  // namespace

sampler::sampler(workbench& bench, workload& subject, const timing_loop& loop, bool cold, bool trust_events)
    : bench_(bench), subject_(subject), loop_(loop), work_(subject.declare()), trust_events_(trust_events) {
  if (cold || work_.cold) flush_.emplace(bench);
}

check_report sampler::check() {
  subject_.reset();
  subject_.arm();
  bench_.device.finish();
  checked_unit_ = run_unit().host;
  bench_.progress();
  return subject_.check();
}

void sampler::prepare() {
  subject_.arm();
  if (flush_) flush_->run();
  bench_.device.finish();
}

sample sampler::run_unit() {
  trace commands;
  sample taken;
  taken.began = host_clock::now();
  subject_.enqueue(commands);
  wait_for(commands);
  taken.host = since(taken.began);
  taken.host_phases = commands.host_phases();
  add_device_times(commands, taken);
  return taken;
}

seconds sampler::run() {
  const auto& taken = samples_.emplace_back(run_unit());
  auto time = taken.host;
  if (trust_events_ && taken.device && work_.timed_by != work::timing::host) {
    time = work_.timed_by == work::timing::events ? taken.device->duration() : taken.device->delay();
  }
  if (time <= seconds(0) || time > taken.host) time = taken.host;
  times_.push_back(time.count());
  return time;
}

void sampler::confirm() {
  const auto start = host_clock::now();
  subject_.confirm();
  samples_.back().confirming = since(start);
}

void sampler::take(std::size_t count) {
  const auto start = host_clock::now();
  cpu_time_ += loop_(*this, count);
  elapsed_ += since(start);
  bench_.progress();
}

check_report sampler::checked_sample() {
  subject_.reset();
  take(1);
  return subject_.check();
}

void sampler::collect(const stopping_rule& rule) {
  while (const auto batch = rule.next_batch(times_, elapsed_)) take(batch);
}

void sampler::warm_up(seconds budget) {
  if (checked_unit_ > 10 * budget || flush_) return;
  collect({.precision = 0, .budget = budget, .enough = 1});
  samples_.clear();
  times_.clear();
  cpu_time_ = elapsed_ = {};
}

}  // namespace clgauge

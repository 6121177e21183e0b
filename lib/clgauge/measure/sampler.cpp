#include "clgauge/measure/sampler.hpp"

#include <algorithm>
#include <cmath>

namespace clgauge {
namespace {

/// A train has up to this many units, and lasts about this long.
std::size_t longest_train(const device_info& device) { return device.is_cpu() ? 16 : 8; }
constexpr seconds train_time{0.4e-3};
constexpr seconds checked_launch{2e-3};
/// Under sustained load the host waits for the device this often, and has a spot check made that often.
constexpr seconds batch_of_load{0.03}, spot_checked_load{3e-3};
constexpr double most_spot_checks = 100;
/// Tries at a train before the work counts as waiting for the device. A CPU's first block is its longest.
int most_attempts(const device_info& device) { return device.is_cpu() ? 1 : 5; }

/// In a longer unit the host's submission is under a thousandth, unless it comes between several commands.
seconds longest_queued_unit(const device_info& device, std::size_t commands) {
  return seconds(commands > 1 ? 0.1 : (device.is_cpu() ? 0.25e-3 : 5e-3));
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

/// None if a command is in another context, where no event of this one can block it.
std::vector<compute::command_queue> queues_of(const trace& commands, const compute::context& context) {
  std::vector<compute::command_queue> queues;
  for (const auto& command : commands.commands()) {
    auto* queue = command.event.get_info<cl_command_queue>(CL_EVENT_COMMAND_QUEUE);
    if (queue == nullptr || command.event.get_info<cl_context>(CL_EVENT_CONTEXT) != context.get()) return {};
    if (!std::ranges::contains(queues, queue, &compute::command_queue::get)) queues.emplace_back(queue);
  }
  return queues;
}

}  // namespace

sampler::sampler(timing_tools& tools, workload& subject, bool cold)
    : tools_(tools), subject_(subject), work_(subject.declare()) {
  if (cold || work_.cold) flush_.emplace(tools.bench);
  if (!tools.traits.clock_fault.empty() || tools.traits.runs_in_caller || tools.bench.facts.slow ||
      work_.timed_by != work::timing::events)
    work_.ahead = work::queueing::none;
}

check_report sampler::check() {
  subject_.reset();
  subject_.arm();
  tools_.bench.device.finish();
  checked_unit_ = run_unit().host;
  shortest_check_ = std::min(shortest_check_, checked_unit_);
  tools_.bench.progress();
  return subject_.check();
}

void sampler::check_repeatedly(std::size_t count) {
  const auto affordable = [&](std::size_t launches) {
    return launches * shortest_unit_.value_or(shortest_check_) <= count * checked_launch;
  };
  for (std::size_t done = 0; done < count && affordable(done + 1); ++done) check();
}

check_report sampler::checked_sample() {
  subject_.reset();
  take(1);
  return subject_.check();
}

void sampler::warm_up(seconds time) {
  for (const auto start = host_clock::now(); since(start) < time; tools_.bench.progress()) {
    prepare(true);
    run_unit();
    subject_.confirm();
  }
}

void sampler::prepare(bool arm) {
  if (arm) subject_.arm();
  if (flush_) flush_->run();
  tools_.bench.device.finish();
}

void sampler::finish_all() {
  tools_.bench.device.finish();
  for (auto& queue : queues_) queue.finish();
}

sample sampler::run_unit() {
  trace commands;
  sample taken;
  taken.began = host_clock::now();
  subject_.enqueue(commands);
  taken.submitting = since(taken.began);
  wait_for(commands);
  if (!work_.traces_every_command) finish_all();
  taken.host = since(taken.began);
  taken.host_phases = commands.host_phases();
  add_device_times(commands, taken);
  if (shortest_unit_) {
    shortest_unit_ = std::min(*shortest_unit_, taken.host);
    // The first unit alone may be mostly compiling, so this waits for the second.
    if (idle_.samples.size() < 2) tools_.bench.longest_launch = std::max(tools_.bench.longest_launch, *shortest_unit_);
  } else {
    shortest_unit_ = first_unit_ = taken.host;
    commands_ = commands.commands().size();
    if (work_.ahead != work::queueing::none) queues_ = queues_of(commands, tools_.bench.device.context());
  }
  return taken;
}

seconds sampler::add(series& to, sample taken) const {
  auto time = taken.host;
  if (tools_.traits.clock_fault.empty() && taken.device && work_.timed_by != work::timing::host)
    time = work_.timed_by == work::timing::queue_delay ? taken.device->delay() : taken.device->duration();
  if (time <= seconds(0) || time > taken.host) time = taken.host;
  to.samples.push_back(std::move(taken));
  to.times.push_back(time.count());
  return time;
}

void sampler::take(std::size_t count) {
  const auto start = host_clock::now();
  const auto confirm = [this] {
    const auto began = host_clock::now();
    subject_.confirm();
    idle_.samples.back().confirming = since(began);
  };
  cpu_time_ += tools_.loop({[this] { prepare(true); }, [this] { return add(idle_, run_unit()); }, confirm}, count);
  idle_.elapsed += since(start);
  tools_.bench.progress();
}

void sampler::collect_idle(const stopping_rule& rule) {
  while (const auto batch = rule.next_batch(idle_.times.size(), idle_.elapsed)) take(batch);
}

std::size_t sampler::train_length() const {
  if (queues_.empty() || idle_.times.empty() ||
      shortest_unit_ >
          longest_queued_unit(tools_.bench.device.info(), commands_ + (work_.traces_every_command ? 0 : 1)))
    return 0;
  if (!arms_in_train()) return 1;
  return std::clamp<std::size_t>(static_cast<std::size_t>(train_time.count() / std::ranges::min(idle_.times)), 2,
                                 longest_train(tools_.bench.device.info()));
}

std::vector<sample> sampler::run_train(std::size_t length, int attempt) {
  std::vector<trace> units(length);
  trace markers;
  const auto mark = [&] {
    if (work_.traces_every_command) return;
    for (auto& queue : queues_) markers.add(queue.enqueue_marker());
  };
  const auto enqueue = [&] {
    mark();
    for (auto& unit : units) {
      if (arms_in_train()) subject_.arm();
      subject_.enqueue(unit);
      if (arms_in_train()) subject_.record();
    }
    mark();
  };
  const auto began = host_clock::now();
  bool ahead = false;
  try {
    ahead = tools_.blocker.enqueue_ahead(
        queues_, length * (commands_ + (arms_in_train() || !work_.traces_every_command ? 2 : 0)), attempt, enqueue);
  } catch (...) {
    // The commands so far use memory that is about to be freed.
    for (auto& queue : queues_) clFinish(queue);
    throw;
  }
  for (auto& queue : queues_) queue.finish();
  std::ranges::for_each(units, wait_for);
  std::vector<sample> taken(ahead ? length : 0, {began, since(began)});
  for (std::size_t at = 0; at < taken.size(); ++at) add_device_times(units[at], taken[at]);
  sample marked;
  add_device_times(markers, marked);
  if (taken.size() == 1 && marked.device && taken[0].device)
    taken[0].untraced = marked.device->duration() - taken[0].device.value_or(stamps{}).duration();
  return taken;
}

bool sampler::take_train() {
  const auto length = train_length();
  if (length == 0) return false;
  const auto start = host_clock::now();
  const auto before = queued_.samples.size();
  for (int attempt = 0; queued_.samples.size() == before; ++attempt) {
    if (attempt == most_attempts(tools_.bench.device.info())) {
      queues_.clear();
      return false;
    }
    const auto run = [&] {
      seconds total{};
      for (auto& taken : run_train(length, attempt)) total += add(queued_, std::move(taken));
      return total;
    };
    tools_.loop({[this] { prepare(!arms_in_train()); }, run, [this] { subject_.confirm(); }}, 1);
    tools_.bench.progress();
  }
  queued_.elapsed += since(start);
  return true;
}

load_batch sampler::run_batch() {
  if (work_.ahead != work::queueing::train) {
    prepare(true);
    const auto time = run_unit().host;
    subject_.confirm();
    tools_.bench.progress();
    return {1, time};
  }
  const auto fitting = [this](seconds time, std::size_t units, double most) {
    const auto each = std::max(std::ranges::min(times()), 5e-6) * static_cast<double>(units);
    return static_cast<std::size_t>(std::clamp(time.count() / each, 1.0, most));
  };
  const auto run = work_.repeatable ? fitting(spot_checked_load, 1, HUGE_VAL) : 1;
  const auto runs = fitting(batch_of_load, run, most_spot_checks);
  const auto start = host_clock::now();
  trace commands;
  for (std::size_t count = 0; count < runs; ++count) {
    subject_.arm();
    for (std::size_t unit = 0; unit < run; ++unit) subject_.enqueue(commands);
    subject_.record();
  }
  finish_all();
  wait_for(commands);
  subject_.confirm();
  tools_.bench.progress();
  return {run * runs, since(start)};
}

std::optional<energy_report> sampler::sustain_load() {
  if (flush_) return std::nullopt;
  return sustain(tools_.energy_sensor(), [this] { return run_batch(); }, work_.units);
}

void sampler::collect(const stopping_rule& rule) {
  if (idle_.samples.empty()) take(1);
  while (rule.next_batch(queued_.times.size(), queued_.elapsed) > 0) {
    if (take_train()) continue;
    // Samples of the two kinds are not mixed.
    queued_ = {};
    return collect_idle(rule);
  }
}

}  // namespace clgauge

#include "clgauge/profile/profile_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/results/json.hpp"

namespace clgauge {
namespace {

json entry_of(const profile& times, const profiled_device& device, const command_class& own,
              const command_totals& totals) {
  json entry;
  if (own.kind == command_kind::launch) {
    entry = {
        {"name", times.kernels[own.kernel].name}, {"global", extents_of(own.global)}, {"local", extents_of(own.local)}};
  } else {
    entry = {{"kind", name_of(own.kind)}, {"size", own.global[0]}, {"bytes", totals.bytes}};
  }
  entry["count"] = totals.count;
  if (!device.is_timed(own.kind)) return entry;
  entry.update({{"time", totals.time}, {"shortest", totals.shortest}, {"longest", totals.longest}});
  if (const double rate = device.rate_of(own.kind, totals); rate > 0) entry["bytes_per_second"] = rate;
  return entry;
}

/// A track of a trace cannot hold slices that overlap, so a queue has as many as it needs.
class trace_writer {
 public:
  explicit trace_writer(const profile& times) : times_(times), offsets_(times.devices.size()) {
    for (const auto& each : times.timeline) {
      origin_ = std::min(origin_, each.enqueued);
      if (auto& offset = offsets_[times.queues[each.queue]]; !offset && each.start > 0)
        offset = each.enqueued - (each.queued > 0 ? each.queued : each.start);
    }
    for (const auto& each : times.build_timeline) origin_ = std::min(origin_, each.began);
    for (const auto& each : times.kernels) names_.push_back(dump(each.name));
    name("process", 1, 0, "host");
    for (std::size_t at = 0; at < times.devices.size(); ++at)
      name("process", at + 2, 0, times.devices[at].info.name + " (unchecked)");
  }

  void add(const profile::build& build) {
    slice(R"("build")", 1, fmt::format("builds of process {}", build.process), build.began, build.ended, "");
  }

  void add(const command_record& command) {
    const auto device = times_.queues[command.queue];
    const bool launch = command.kind == command_kind::launch;
    const bool timed = times_.devices[device].is_timed(command.kind) && command.end > command.start;
    const auto offset = offsets_[device].value_or(0);
    slice(launch ? names_[command.kernel] : dump(name_of(command.kind)), device + 2,
          fmt::format("queue {}", command.queue), timed ? command.start + offset : command.enqueued,
          timed ? command.end + offset : command.enqueued,
          launch ? fmt::format(R"("global":{},"local":{})", extents_of(command.global), extents_of(command.local))
                 : fmt::format(R"("bytes":{})", command.global[0]));
  }

  std::string finish() && {
    text_.resize(text_.size() - 2);
    return std::move(text_ += "\n]}\n");
  }

 private:
  struct track {
    std::size_t number;
    std::uint64_t free_from;
  };

  void name(const char* what, std::size_t process, std::size_t thread, const std::string& text) {
    text_ += fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}},)"
                         "\n",
                         what, process, thread, dump(text));
  }

  void slice(std::string_view quoted_name, std::size_t process, const std::string& group, std::uint64_t start,
             std::uint64_t end, std::string_view details) {
    auto& tracks = tracks_[group];
    auto free = std::ranges::find_if(tracks, [&](const track& each) { return each.free_from <= start; });
    if (free == tracks.end()) {
      free = tracks.insert(free, {++track_count_, 0});
      name("thread", process, track_count_, group);
    }
    free->free_from = end;
    fmt::format_to(
        std::back_inserter(text_),
        R"({{"ph":"X","cat":"unchecked","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{{}}}}},)"
        "\n",
        quoted_name, process, free->number, stamps::between(origin_, start).count() * 1e6,
        stamps::between(start, end).count() * 1e6, details);
  }

  const profile& times_;
  std::vector<std::string> names_;
  std::vector<std::optional<std::uint64_t>> offsets_;  ///< from each device's clock to the host's
  std::uint64_t origin_ = UINT64_MAX;
  std::map<std::string, std::vector<track>> tracks_;
  std::size_t track_count_ = 0;
  std::string text_ = "{\"clgauge_profile\":1,\"checked\":false,\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
};

}  // namespace

std::string profile_json(const profile& times, const std::vector<std::string>& command) {
  json document{{"clgauge_profile", 1},
                {"checked", false},
                {"command", command},
                {"time_unit", "ns"},
                {"duration", times.duration.count() * 1e9},
                {"builds", {{"count", times.builds}, {"time", times.build_time.count() * 1e9}}},
                {"devices", json::array()}};
  for (const auto& device : times.devices) {
    if (device.commands.empty()) continue;
    json entry{{"name", device.info.name},
               {"platform", device.info.platform},
               {"driver", device.info.driver},
               {"type", device.info.type}};
    if (!device.clock_fault.empty()) entry["clock_fault"] = device.clock_fault;
    if (!device.transfer_clock_fault.empty()) entry["transfer_clock_fault"] = device.transfer_clock_fault;
    if (device.is_timed(command_kind::write))
      entry.update({{"span", device.busy.span()}, {"idle", device.busy.idle()}});
    entry["kernels"] = json::array();
    entry["transfers"] = json::array();
    for (const auto& [own, totals] : device.ranking())
      entry[own.kind == command_kind::launch ? "kernels" : "transfers"].push_back(entry_of(times, device, own, totals));
    document["devices"].push_back(std::move(entry));
  }
  return dump(document, 1) + "\n";
}

std::string trace_json(const profile& times) {
  trace_writer trace(times);
  for (const auto& each : times.build_timeline) trace.add(each);
  std::vector<const command_record*> commands(times.timeline.size());
  std::ranges::transform(times.timeline, commands.begin(), [](const auto& each) { return &each; });
  std::ranges::stable_sort(commands, {}, &command_record::start);
  for (const auto* each : commands) trace.add(*each);
  return std::move(trace).finish();
}

}  // namespace clgauge

#include "clgauge/results/comparison.hpp"

#include <fmt/format.h>

#include <set>

#include "clgauge/analysis/stored_runs.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/results/store.hpp"

namespace clgauge {
namespace {

/// The chance of a false `slower` among all rows, if the runs scatter as the model has it.
constexpr double false_alarms = 0.03;
/// The host's times mean the same by every method, but their samples are not taken alike. This is well above what that
/// has been seen to do.
constexpr double least_threshold_across_methods = 1;
/// A CPU kernel that moves fewer bytes in a second, for each core, is bound by its arithmetic.
constexpr double arithmetic_bound_rate = 4e9;
/// More than a core's own caches hold.
constexpr double beyond_own_caches = 2 * mebi;
/// From here on a CPU's threads hand data to one another, at a rate that depends on where a virtual machine's cores
/// lie.
constexpr double shared_between_cores = 256 * kibi;

using device_runs = std::vector<const run_result*>;

/// One row over one side's runs, oldest first.
struct row_series {
  std::vector<const measurement*> measured;
  const unmeasured_row* unmeasured = nullptr;
  bool in_newest_run = false;

  [[nodiscard]] bool all_timed_by(bool events) const {
    return std::ranges::all_of(measured, [&](const measurement* row) { return row->event_timed == events; });
  }

  /// Rounds are stored by a row's own timer only. For the host's, they are moved to its median.
  [[nodiscard]] std::vector<std::vector<double>> rounds(bool by_host) const {
    std::vector<std::vector<double>> all;
    for (const auto* row : measured) {
      for (auto& time : all.emplace_back(row->rounds))
        time = by_host ? time * row->host_time / row->real_time() : row->meaningful(time);
    }
    return all;
  }
};

struct side {
  explicit side(const device_runs& runs) {
    for (const auto* run : runs) {
      const auto series_of = [&](const std::string& name) -> row_series& {
        if (!rows.contains(name)) names.push_back(name);
        rows[name].in_newest_run = run == runs.back();
        return rows[name];
      };
      for (const auto& row : run->rows) series_of(row.name).measured.push_back(&row);
      for (const auto& row : run->unmeasured) {
        auto& worst = series_of(row.name).unmeasured;
        if (worst == nullptr || worst->outcome == status::unsupported) worst = &row;
      }
    }
    // A throttled run would pass for scatter.
    const auto throttled = [](const measurement* row) { return !row->throttled.empty(); };
    for (auto& [name, series] : rows) {
      if (!std::ranges::all_of(series.measured, throttled)) std::erase_if(series.measured, throttled);
    }
  }

  [[nodiscard]] const row_series& operator[](const std::optional<std::string>& name) const {
    return name ? rows.at(*name) : none;
  }

  std::vector<std::string> names;
  std::map<std::string, row_series> rows;
  row_series none;
};

bool retuned(const row_series& base, const row_series& changed) {
  const auto& newest = *changed.measured.back();
  return newest.tuning && newest.tuning->tried > 0 && std::ranges::any_of(base.measured, [&](const measurement* row) {
           return to_string(row->chosen) != to_string(newest.chosen);
         });
}

exposure exposure_of(const measurement& row, const device_info& device, bool by_host) {
  const bool kernel =
      !row.name.starts_with("transfer/") && !row.name.starts_with("dispatch/") && !row.name.starts_with("pipeline/");
  const bool large = row.bytes >= beyond_own_caches;
  if (!device.is_cpu() && !kernel && !row.event_timed) return large ? exposure::all_memory : exposure::memory;
  // The host's threads decide how far two directions overlap, and they copy what is mapped.
  if (!device.is_cpu() && !kernel &&
      (row.name.starts_with("transfer/duplex/") || (large && row.name.contains("/mapped/"))))
    return exposure::memory;
  if (!device.is_cpu() && row.event_timed && !by_host) return kernel ? exposure::device : exposure::cores;
  if (device.is_cpu() && row.name.starts_with("peak/global_")) return exposure::all_memory;
  if (row.per == "access") return exposure::memory;
  const auto cores = static_cast<double>(std::max<std::size_t>(device.compute_units, 1));
  if (kernel && row.per_second(row.bytes) < arithmetic_bound_rate * cores) return exposure::cores;
  return row.bytes >= shared_between_cores ? exposure::memory : exposure::caches;
}

/// Those whose `field` is as in `wanted`, or without any, as in the newest.
template <typename Field>
device_runs like(device_runs runs, const run_result& wanted, Field field) {
  if (runs.empty()) return runs;
  const auto& model = std::ranges::contains(runs, field(&wanted), field) ? wanted : *runs.back();
  std::erase_if(runs, [&](const run_result* run) { return field(run) != field(&model); });
  return runs;
}

/// Runs of different drivers or timing methods are never pooled.
device_runs comparable_to(const device_runs& runs, const run_result& wanted) {
  return like(like(runs, wanted, [](const run_result* run) { return run->device.driver; }), wanted,
              [](const run_result* run) { return run->method; });
}

comparison heading_of(const device_runs& base, const device_runs& changed) {
  comparison result{(changed.empty() ? base : changed).back()->device.name};
  for (const auto* runs : {&base, &changed}) {
    for (const auto* run : *runs) {
      if (!run->complete) result.differences.push_back("incomplete: " + run->file);
      result.complete = result.complete && run->complete;
    }
    result.checked = result.checked && !std::ranges::contains(*runs, unchecked_method, &run_result::method);
  }
  if (base.empty() || changed.empty()) return result;
  const auto& before = *base.back();
  const auto& after = *changed.back();
  std::ranges::move(differences_of(before.device, after.device), std::back_inserter(result.differences));
  for (const auto& [what, was, is] :
       {std::tuple("host", before.host.name, after.host.name), {"clgauge", before.version, after.version}}) {
    if (was != is) result.differences.push_back(fmt::format("{}: {} -> {}", what, was, is));
  }
  if (before.method != after.method) {
    result.differences.push_back(fmt::format(
        "timing method: {} -> {}; only a doubling counts until there is a new baseline", before.method, after.method));
  }
  return result;
}

struct pairing {
  device_runs base, changed;
};

class device_comparison {
 public:
  device_comparison(const pairing& runs, const gate_rules& rules, const row_filter& wanted)
      : runs_(runs),
        rules_(rules),
        base_(runs.base),
        changed_(runs.changed),
        result_(heading_of(runs.base, runs.changed)) {
    for (const auto& match : rules.match(base_.names, changed_.names, wanted)) add(match);
  }

  comparison judged(double alarms) && {
    const auto estimates = from_runs(stored_);
    for (std::size_t at = 0; at < stored_.size(); ++at) {
      const auto& [place, before, after, by_host] = timed_[at];
      const double threshold =
          std::max(rules_.limits.of(after->name), same_method() ? 0 : least_threshold_across_methods);
      const auto found = judge(estimates[at], threshold, alarms / static_cast<double>(stored_.size()));
      auto& row = result_.rows[place] =
          with_times(*before, *after, found, centre_of(stored_[at].base), threshold, by_host);
      if (by_host)
        row.remark(same_method() ? timers_differ : "the timing methods differ, so these are the host's times");
      for (const auto& run : stored_[at].changed) row.units += run.size();
      if (found.kind == verdict::inconclusive)
        row.remark(stored_[at].retuned ? "run --pin may settle it, or ab" : "more stored runs may settle it, or ab");
    }
    return std::move(result_);
  }

 private:
  struct timed_row {
    std::size_t place;
    const measurement *before, *after;
    bool by_host;
  };

  [[nodiscard]] bool same_method() const { return runs_.base.back()->method == runs_.changed.back()->method; }

  void add(const row_match& match) {
    const auto& before = base_[match.base];
    const auto& after = changed_[match.changed];
    // A row that only older baselines have was retired on purpose.
    if (!match.changed && !before.in_newest_run) return;
    // One wrong run is enough to fail the new side.
    const bool usable =
        !after.measured.empty() && (after.unmeasured == nullptr || after.unmeasured->outcome == status::unsupported);
    if (!usable || before.measured.empty()) {
      const row_state old{!before.measured.empty(), before.unmeasured};
      if (auto row = without_times(match.name(), old, {usable, after.unmeasured}, rules_))
        result_.rows.push_back(std::move(*row));
      return;
    }
    const bool by_host = !same_method() || (!(before.all_timed_by(true) && after.all_timed_by(true)) &&
                                            !(before.all_timed_by(false) && after.all_timed_by(false)));
    const auto& model = *before.measured.back();
    timed_.push_back({result_.rows.size(), &model, after.measured.back(), by_host});
    result_.rows.emplace_back();
    stored_.push_back({before.rounds(by_host), after.rounds(by_host),
                       exposure_of(model, runs_.base.back()->device, by_host), kind_of(model), retuned(before, after)});
  }

  const pairing& runs_;
  const gate_rules& rules_;
  side base_, changed_;
  comparison result_;
  std::vector<timed_row> timed_;
  std::vector<stored_row> stored_;  ///< of each of those
};

std::vector<device_runs> devices_in(const std::vector<run_result>& runs) {
  std::vector<device_runs> devices;
  for (const auto& run : runs) {
    const auto known =
        std::ranges::find_if(devices, [&](const auto& own) { return same_device(own[0]->device, run.device); });
    (known == devices.end() ? devices.emplace_back() : *known).push_back(&run);
  }
  return devices;
}

/// For each version of the driver on the new side, its runs and the base's that fit them.
void add_pairings(const device_runs& base, const device_runs& changed, std::vector<pairing>& all) {
  if (changed.empty()) all.push_back({comparable_to(base, *base.back()), {}});
  std::map<std::string, const run_result*> newest;
  for (const auto* run : changed) newest[run->device.driver] = run;
  for (const auto& [driver, run] : newest) all.push_back({comparable_to(base, *run), comparable_to(changed, *run)});
}

std::vector<pairing> pairings_of(const std::vector<run_result>& base, const std::vector<run_result>& changed) {
  const auto before = devices_in(base);
  auto after = devices_in(changed);
  // One device on each side is compared whatever it is called.
  const bool alone = before.size() == 1 && after.size() == 1;
  std::vector<pairing> all;
  for (const auto& runs : before) {
    const auto partner = std::ranges::find_if(
        after, [&](const auto& own) { return alone || same_device(own[0]->device, runs[0]->device); });
    add_pairings(runs, partner == after.end() ? device_runs{} : *partner, all);
    if (partner != after.end()) after.erase(partner);
  }
  for (const auto& runs : after) add_pairings({}, runs, all);
  return all;
}

/// Only if both sides measured energy: leaving out --energy is no regression.
void add_energy_rows(std::vector<run_result>& base, std::vector<run_result>& changed) {
  const auto has_energy = [](const run_result& run) {
    return std::ranges::any_of(run.rows, [](const measurement& row) { return row.energy.has_value(); });
  };
  if (std::ranges::none_of(base, has_energy) || std::ranges::none_of(changed, has_energy)) return;
  for (auto* runs : {&base, &changed}) {
    for (auto& run : *runs) append_energy_rows(run.rows);
  }
}

}  // namespace

std::vector<comparison> compare_runs(std::vector<run_result> base, std::vector<run_result> changed,
                                     const gate_rules& rules, const std::string& filter) {
  const row_filter wanted(filter);
  add_energy_rows(base, changed);
  const auto pairings = pairings_of(base, changed);
  std::vector<comparison> devices;
  for (const auto& each : pairings) {
    auto& result = devices.emplace_back(
        device_comparison(each, rules, wanted).judged(false_alarms / static_cast<double>(pairings.size())));
    const auto device_of = [](const pairing& one) {
      return (one.changed.empty() ? one.base : one.changed).back()->device;
    };
    if (std::ranges::count(pairings, result.device, [&](const pairing& one) { return device_of(one).name; }) > 1)
      result.device +=
          fmt::format(", {} {}, {}", device_of(each).platform, device_of(each).driver, device_of(each).address());
  }
  if (!filter.empty() && std::ranges::all_of(devices, [](const comparison& each) { return each.rows.empty(); }))
    throw input_error("no row matches the filter '" + filter + "'");
  return devices;
}

}  // namespace clgauge

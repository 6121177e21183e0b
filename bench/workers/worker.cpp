#include "workers/worker.hpp"

#include <cstdlib>
#include <mutex>

#include "clgauge/base/error.hpp"
#include "clgauge/capture/replay.hpp"
#include "clgauge/device/discovery.hpp"
#include "clgauge/device/registry.hpp"
#include "clgauge/measure/device_probe.hpp"
#include "clgauge/platform/process.hpp"
#include "clgauge/workload/workbench.hpp"
#include "commands/kernel_template.hpp"
#include "workers/fixture.hpp"
#include "workers/protocol.hpp"
#include "workers/row_runner.hpp"

namespace clgauge::cli {
namespace {

class server {
 public:
  explicit server(const options& given) : given_(given), timeout_(given.timeout) {}

  /// Ends the process if the supervisor has hung up. Nothing needs tearing down, and drivers crash and hang in that.
  std::string next_line() {
    auto line = receive_line(worker_socket, received_, [] {});
    if (!line) std::_Exit(0);
    return std::move(*line);
  }

  json answer(const json& request) {
    const auto op = request.at("op").get<std::string>();
    doing_.clear();
    if (op == "greet") return greet();
    if (op == "discover") return discover_platforms();
    if (op == "load") return load_error(request.at("library").get<std::string>());
    if (op == "open") return open(request);
    if (op == "kernel_template")
      return kernel_template(bench_.value(), given_.sources, given_.entries, given_.build_options,
                             request.at("target").get<std::string>());
    if (op == "probe_device") return probe_device(bench_.value(), loop_);
    if (op == "replay")
      return replay(bench_.value(), request.at("launch").get<captured_launch>(),
                    request.at("draft").get<std::string>());
    if (op == "begin") return begin(request);
    if (op == "compile") return compile(named(request.at("name")), request.at("variant").get<variant>());
    const auto wanted = request.at("row").get<row_request>();
    const auto outcome = runner_.value().run(named(wanted.name), wanted);
    return {{"outcome", outcome},
            {"passed", bench_.value().passed.take_new()},
            {"digests", device_.value().digests.take_new()}};
  }

 private:
  [[nodiscard]] const row& named(const std::string& name) const {
    if (!rows_.contains(name)) throw input_error("a row's name is not valid UTF-8: " + name);
    return rows_.at(name);
  }

  /// What is wrong with a variant is for the worker that tries it to find.
  double compile(const row& subject, const variant& chosen) {
    try {
      return compile_variant(bench_.value(), subject, chosen).count();
    } catch (const std::exception&) {
      return 0;
    }
  }

  [[nodiscard]] json greet() const {
    const auto rows = chosen_rows(given_);
    const row_request asked{.exhaustive = given_.exhaustive,
                            .tune_budget = given_.tune_budget,
                            .energy = given_.energy,
                            .tune_energy = given_.tune_energy};
    return {{"protocol", protocol_version},          {"device", given_.device},
            {"built_in", given_.catalog.built_in()}, {"asked", asked},
            {"catalog", catalog_fingerprint(rows)},  {"rows", schedule_of(rows)}};
  }

  json open(const json& request) {
    // Under ab, the supervisor's --timeout is not the one in this process's own options.
    timeout_ = seconds(request.value("timeout", timeout_.count()));
    const auto wanted = request.at("device").get<device_info>();
    device_.emplace(find_device(wanted.platform_index, wanted.device_index), !given_.sanitize);
    if (dump(device_->info().name) != dump(wanted.name))
      throw std::runtime_error("the driver now lists another device in this place");
    bench_.emplace(*device_).progress = [this] { beat(std::nullopt); };
    bench_->data_directory = request.at("data").get<std::string>();
    return nullptr;
  }

  json begin(const json& request) {
    const auto rows = chosen_rows(given_);
    for (const auto& each : rows) rows_.emplace(each.name(), each);
    if (request.at("catalog") != catalog_fingerprint(rows))
      throw input_error("a kernel file was changed during the run");
    bench_.value().passed.adopt(request.at("passed").get<verified_outputs::entries>());
    device_.value().digests.adopt(request.at("digests").get<memo<digest>::entries>());
    bench_.value().own_kernels = !given_.catalog.built_in();
    runner_.emplace(bench_.value(), request.at("traits").get<device_traits>(), loop_,
                    [this](const std::string& doing) { beat(doing); });
    bench_.value().facts.cold = given_.catalog.cold;
    runner_->tell_of_searches([this](const trial_event& news) {
      const std::scoped_lock lock(beating_);
      send_line(worker_socket, dump({{"doing", doing_}, {"search", news}}));
    });
    runner_->use_compilers([this](const compile_request& wanted) {
      const std::scoped_lock lock(beating_);
      send_line(worker_socket, dump({{"doing", doing_}, {"compilers", wanted}}));
      return seconds(json::parse(next_line()).get<double>());
    });
    return nullptr;
  }

  /// Waking the supervisor disturbs a sample, so mere signs of life are rationed.
  void beat(const std::optional<std::string>& doing) {
    const std::scoped_lock lock(beating_);
    if (doing.value_or(doing_) == doing_ && since(last_beat_) < timeout_ / 10) return;
    doing_ = doing.value_or(doing_);
    last_beat_ = host_clock::now();
    send_line(worker_socket, dump({{"doing", doing_}}));
  }

  const options& given_;
  seconds timeout_;
  const timing_loop loop_ = run_fixture;
  std::map<std::string, row> rows_;
  std::optional<session> device_;
  std::optional<workbench> bench_;
  std::optional<row_runner> runner_;
  std::mutex beating_;
  std::string received_;
  std::string doing_;
  host_clock::time_point last_beat_;
};

}  // namespace

void serve(const options& given) {
  attach_to_parent("clgauge-worker");
  server state(given);
  for (;;) {
    json answer;
    try {
      answer["reply"] = state.answer(json::parse(state.next_line()));
    } catch (const std::exception& error) {
      answer = {{"error", error.what()}, {"bad_input", dynamic_cast<const input_error*>(&error) != nullptr}};
    }
    std::fflush(nullptr);
    send_line(worker_socket, dump(answer));
  }
}

}  // namespace clgauge::cli

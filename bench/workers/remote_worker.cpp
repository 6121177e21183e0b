#include "workers/remote_worker.hpp"

#include "clgauge/base/error.hpp"
#include "clgauge/capture/captured_launch.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/platform/host.hpp"
#include "workers/protocol.hpp"

namespace clgauge::cli {
namespace {

environment as_worker(environment changes) {
  changes.emplace(worker_variable, "1");
  // Left to the scheduler, two of PoCL's threads often share a core for a whole process, and halve its readings.
  // PoCL pins them to the first cores whatever this process was confined to, so only an unconfined one asks for it.
  if (std::getenv("POCL_AFFINITY") == nullptr && !confined_to_some_cores()) changes.emplace("POCL_AFFINITY", "1");
  return changes;
}

json begin_request(const std::string& catalog, const device_traits& traits, const verified_cache& found) {
  return {
      {"op", "begin"}, {"catalog", catalog}, {"traits", traits}, {"passed", found.passed}, {"digests", found.digests}};
}

}  // namespace

launcher::launcher(const options& given, const stop_signals& stops)
    : command(given.arguments), timeout(given.timeout), signals(stops), data_directory(temporary_name()) {
  command[0] = own_executable();
}

remote_worker::remote_worker(const launcher& how, environment changes)
    : timeout_(how.timeout),
      data_directory_(how.data_directory),
      child_(how.command, as_worker(std::move(changes)), how.signals) {}

void remote_worker::post(const json& request) {
  child_.send(dump(request));
  ++unanswered_;
  doing_.clear();
}

json remote_worker::call(const json& request, const row_listener& listen) {
  post(request);
  return answer(listen);
}

std::optional<json> remote_worker::take_line(const row_listener& listen) {
  auto line = json::parse(child_.receive(timeout_));
  if (line.contains("reply")) {
    --unanswered_;
    return std::move(line["reply"]);
  }
  if (line.value("bad_input", false)) throw input_error(line.at("error").get<std::string>());
  if (line.contains("error")) throw std::runtime_error(line.at("error").get<std::string>());
  line.at("doing").get_to(doing_);
  if (line.contains("search")) listen.search(line.at("search").get<trial_event>());
  if (line.contains("compilers"))
    child_.send(dump(listen.compilers(line.at("compilers").get<compile_request>()).count()));
  return std::nullopt;
}

json remote_worker::answer(const row_listener& listen) {
  try {
    for (;;) {
      if (auto reply = take_line(listen)) return std::move(*reply);
    }
  } catch (process_lost& lost) {
    lost.doing = doing_;
    throw;
  }
}

greeting remote_worker::greet() {
  const auto reply = call({{"op", "greet"}});
  if (reply.at("protocol") != protocol_version)
    throw input_error("it is a release of clgauge that this one cannot drive; use compare");
  return {reply.at("device").get<std::string>(), reply.at("catalog").get<std::string>(),
          reply.at("rows").get<std::vector<scheduled_row>>(), reply.at("built_in").get<bool>(),
          reply.at("asked").get<row_request>()};
}

void remote_worker::start_discovery() {
  if (unanswered_ == 0) post({{"op", "discover"}});
}

std::vector<platform_info> remote_worker::discover() {
  start_discovery();
  return answer().get<std::vector<platform_info>>();
}

std::string remote_worker::load_error(const std::string& library) {
  return call({{"op", "load"}, {"library", library}}).get<std::string>();
}

json remote_worker::open_request(const device_info& device) const {
  return {{"op", "open"}, {"device", device}, {"timeout", timeout_.count()}, {"data", data_directory_->string()}};
}

void remote_worker::open(const device_info& device) { call(open_request(device)); }

std::string remote_worker::kernel_template(const std::filesystem::path& target) {
  return call({{"op", "kernel_template"}, {"target", target.string()}}).get<std::string>();
}

device_traits remote_worker::probe_device() { return call({{"op", "probe_device"}}).get<device_traits>(); }

replay_outcome remote_worker::replay(const captured_launch& launch, const std::filesystem::path& draft) {
  return call({{"op", "replay"}, {"launch", launch}, {"draft", draft.string()}}).get<replay_outcome>();
}

void remote_worker::begin(const std::string& catalog, const device_traits& traits, const verified_cache& found) {
  call(begin_request(catalog, traits, found));
}

row_outcome remote_worker::run(const row_request& request, verified_cache& found, const row_listener& listen) {
  const auto reply = call({{"op", "row"}, {"row", request}}, listen);
  found.passed.merge(reply.at("passed").get<memo<check_report>::entries>());
  found.digests.merge(reply.at("digests").get<memo<digest>::entries>());
  return reply.at("outcome").get<row_outcome>();
}

void remote_worker::start_as_compiler(const device_info& device, const std::string& catalog,
                                      const device_traits& traits) {
  post(open_request(device));
  post(begin_request(catalog, traits, {}));
}

void remote_worker::start_compiling(const std::string& row, const variant& chosen) {
  post({{"op", "compile"}, {"name", row}, {"variant", chosen}});
}

std::optional<seconds> remote_worker::compile_time() {
  while (child_.has_news()) {
    if (const auto reply = take_line({}); reply && unanswered_ == 0) return seconds(reply->get<double>());
  }
  return std::nullopt;
}

}  // namespace clgauge::cli

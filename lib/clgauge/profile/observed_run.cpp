#include "clgauge/profile/observed_run.hpp"

#include <spdlog/spdlog.h>

#include "clgauge/base/embedded.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/registry.hpp"

namespace clgauge {
namespace {

/// A ring holds the commands of a longer time than this, however quickly they come.
constexpr seconds reading_interval{0.02};

std::vector<std::string> libraries_with(const message& variables) {
  environment theirs;
  for (const auto& each : variables.get<std::vector<std::string>>())
    theirs[each.substr(0, each.find('='))] = each.substr(each.find('=') + 1);
  std::vector<std::string> libraries;
  for (const auto& driver : registered_drivers([&](const char* name) { return theirs[name].c_str(); }))
    libraries.push_back(driver.library);
  return libraries;
}

}  // namespace

observed_run::observed_run(const std::vector<std::string>& command, profile& times, recorder record)
    : times_(times), record_(std::move(record)), application_(command, changes()) {
  const auto start = host_clock::now();
  const auto read_rings = [&] {
    port_.read_rings([&](pid_t process, const command_record& done) { times_.add(process, done); });
  };
  while (!application_.status()) {
    application_.wait(port_.descriptor(), reading_interval);
    const auto link = port_.accept();
    read_rings();
    if (link) serve(*link);
  }
  read_rings();
  times_.duration = since(start);
}

environment observed_run::changes() {
  const auto library = port_.share(interposed_library());
  environment made{{observer_variable, port_.name()}};
  // The last layer is the one nearest to the application.
  for (const char* name : {"OPENCL_LAYERS", "OCL_ICD_FILENAMES"}) {
    const char* others = std::getenv(name);
    made[name] = others != nullptr && *others != '\0' ? fmt::format("{}:{}", others, library) : library;
  }
  // From their caches, these libraries would pass binaries in place of source.
  if (record_) made.insert({{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}});
  return made;
}

void observed_run::serve(const connection& link) {
  try {
    const auto process = link.peer();
    const auto said = link.receive_message();
    std::vector<std::string> payloads(said.at("payloads").get<std::size_t>());
    for (auto& each : payloads) each = link.receive_bytes();
    link.send_message(answer(process, said, payloads));
  } catch (const std::exception& error) {
    spdlog::debug("a request of the application is lost: {}", printable(error.what()));
  }
}

message observed_run::answer(pid_t process, const message& said, const std::vector<std::string>& payloads) {
  const auto op = said.at("op").get<std::string>();
  const auto text = [&](const char* key) { return trimmed(said.at(key).get<std::string>()); };
  used_opencl_ = true;
  if (op == "hello") return {{"capture", record_ != nullptr}};
  if (op == "drivers") return {{"libraries", libraries_with(said.at("variables"))}};
  if (op == "ring") return {{"path", port_.add_ring(process)}};
  if (op == "kernel") return {{"number", times_.add_kernel({said.at("program"), text("name")})}};
  if (op == "queue") {
    return {{"number", times_.add_queue({.device_index = said.at("index"),
                                         .name = text("name"),
                                         .platform = text("platform"),
                                         .driver = text("driver")})}};
  }
  if (op != "build") return record_(process, said, payloads);
  times_.add_build({process, said.at("began"), said.at("ended")});
  return nullptr;
}

}  // namespace clgauge

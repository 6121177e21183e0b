// Chooses the command, and is the one place where an exception becomes a message and an exit code.
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <bit>

#include "clgauge/base/text.hpp"
#include "clgauge/main.hpp"
#include "clgauge/platform/application.hpp"
#include "commands/commands.hpp"
#include "workers/worker.hpp"

namespace clgauge {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays, files and poison patterns are little-endian");

cli::exit_code dispatch(const cli::options& given) {
  using cli::command;
  const bool worker = std::getenv(worker_variable) != nullptr;
  // Another program is to inherit the signals as they are.
  if (worker || (given.application.empty() && given.what != command::script)) ignore_failed_writes();
  if (worker) cli::serve(given);
  switch (given.what) {
    case command::devices:
      return cli::devices_command(given);
    case command::list:
      return cli::list_command(given);
    case command::check:
      return cli::check_command(given);
    case command::init:
      return cli::init_command(given);
    case command::profile:
      return cli::profile_command(given);
    case command::capture:
      return cli::capture_command(given);
    case command::ab:
      return cli::ab_command(given);
    case command::compare:
      return cli::compare_command(given);
    case command::history:
      return cli::history_command(given);
    case command::script:
      return cli::script_command(given);
    case command::run:
      break;
  }
  return cli::run_command(given);
}

cli::exit_code carry_out(std::vector<std::string> arguments, std::vector<custom_workload> workloads) {
  try {
    auto given = cli::parse_options(std::move(arguments));
    if (!given) return cli::exit_code::fine;
    given->catalog.workloads = std::move(workloads);
    if (given->verbose) spdlog::set_level(spdlog::level::debug);
    return dispatch(*given);
  } catch (const interrupted&) {
    return cli::exit_code::interrupted;
  } catch (const not_started& error) {
    spdlog::error("{}", printable(error.what()));
    return static_cast<cli::exit_code>(error.code);
  } catch (const std::exception& error) {
    spdlog::error("{}", printable(error.what(), "\n\t"));
    return cli::exit_code::unable;
  }
}

}  // namespace

int main(int argc, char** argv, std::vector<custom_workload> workloads) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("clgauge", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
  spdlog::set_pattern("clgauge: %l: %v");
  return static_cast<int>(carry_out({argv, argv + argc}, std::move(workloads)));
}

}  // namespace clgauge

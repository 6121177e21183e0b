// The command line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clgauge/base/time.hpp"
#include "clgauge/results/gate_rules.hpp"
#include "clgauge/results/model.hpp"
#include "clgauge/workload/catalog.hpp"

namespace clgauge::cli {

enum class command { run, devices, list, check, init, profile, capture, ab, compare, history, script };

enum class run_format { console, json, csv };
enum class report_format { text, markdown, json, junit };

/// For ab, compare and history.
struct gate_options {
  std::string base, changed;  ///< commands or paths
  gate_rules rules;
  std::optional<seconds> budget;
  report_format format = report_format::text;
  std::vector<std::string> out;
};

struct options {
  command what = command::run;
  std::vector<std::string> arguments;  ///< all of them, the program's name first
  bool verbose = false;

  std::string device = "all";
  std::string filter;
  catalog_options catalog;
  bool exhaustive = false;
  seconds timeout{60};

  std::size_t rounds = 3;
  std::size_t short_rounds = 2;  ///< unless the rounds are given
  seconds min_time{0};
  std::size_t min_samples = 1;
  double warm_up = 0;  ///< seconds
  std::string label;
  bool details = false, ranking = false;
  std::optional<double> tune_budget;
  std::filesystem::path tune_journal;
  bool energy = false, tune_energy = false;
  bool samples = false;
  std::string pin;
  run_format format = run_format::console;
  std::filesystem::path out;  ///< empty only if there is a benchmark_out
  std::filesystem::path benchmark_out;
  run_format benchmark_out_format = run_format::json;
  result_layout layout;
  bool displays_aggregates_only = false;

  gate_options gate;

  std::size_t show = 0;
  bool sanitize = false;

  std::vector<std::filesystem::path> sources;
  std::vector<std::string> entries;
  std::string build_options;

  std::vector<std::string> application;  ///< the words after --
  std::filesystem::path trace;
  std::size_t data_limit = 4UZ << 30U;
};

/// Nothing if it has printed the help or the version. Throws input_error.
std::optional<options> parse_options(std::vector<std::string> arguments);

/// The rows that the options ask for. Throws input_error if there is none.
std::vector<row> chosen_rows(const options& given);

}  // namespace clgauge::cli

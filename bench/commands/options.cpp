#include "commands/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "clgauge/base/error.hpp"
#include "clgauge/base/pattern.hpp"
#include "clgauge/base/text.hpp"
#include "commands/gate_file.hpp"

namespace clgauge::cli {
namespace {

constexpr std::size_t max_sizes = 1000;

/// Values that need another look once the parser has them.
struct raw_options {
  std::vector<std::string> sizes, kernels, thresholds, renames, removals, sources;
  std::string min_time, out, benchmark_out, config;
  double timeout = 60, budget = 0;
  bool list_tests = false, repetitions = false, aggregates_only = false;
};

CLI::Validator between(double low, double high) {
  return {[=](const std::string& text) {
            char* end = nullptr;
            const double value = std::strtod(text.c_str(), &end);
            return *end == '\0' && value >= low && value <= high
                       ? ""
                       : fmt::format("'{}' is not a number from {} to {}", text, low, high);
          },
          ""};
}

std::string examples(std::initializer_list<std::string_view> lines) {
  return fmt::format("Examples:\n  {}", fmt::join(lines, "\n  "));
}

CLI::App* add_command(CLI::App& app, command what, const std::string& name, const std::string& job,
                      std::initializer_list<std::string_view> uses, options& parsed, raw_options& raw) {
  auto* command = app.add_subcommand(name, job)->footer(examples(uses));
  command->callback([&parsed, what] { parsed.what = what; });
  command->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command->add_flag("-v,--verbose", parsed.verbose, "Log each step, and each variant that is tried");
  command->add_option("--timeout", raw.timeout, "The longest silence from a worker before it counts as hung (60)")
      ->type_name("SECONDS")
      ->check(between(0.1, 1e6));
  return command;
}

/// An option that takes one of a few words, each of which stands for a value.
template <typename Value>
void add_choice(CLI::App& command, const std::string& names, Value& into,
                const std::vector<std::pair<std::string, Value>>& words, const std::string& help) {
  const auto choose = [&into, words](const std::string& given) {
    for (const auto& [word, value] : words) into = word == given ? value : into;
  };
  command.add_option_function<std::string>(names, choose, help)->check(CLI::IsMember(words));
}

void add_device_option(CLI::App& command, options& parsed) {
  command.add_option("-d,--device", parsed.device, "all (the default), best, cpu, gpu, P:D, or part of a name")
      ->type_name("WHICH");
}

void add_filter_option(CLI::App& command, options& parsed) {
  command
      .add_option("-f,--filter,--benchmark_filter", parsed.filter,
                  "Only the rows that match; after a leading -, those that do not")
      ->type_name("REGEX");
}

CLI::Option* repeatable(CLI::Option* option) { return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll); }

void add_row_options(CLI::App& command, options& parsed, raw_options& raw) {
  add_device_option(command, parsed);
  add_filter_option(command, parsed);
  repeatable(command.add_option("--sizes", raw.sizes, "Elements, such as 1K,10000,16M (K = 1024)"))
      ->delimiter(',')
      ->type_name("LIST");
  repeatable(command.add_option("-k,--kernel", raw.kernels, "Kernel files, in place of the built-in rows"))
      ->type_name("FILE.toml");
  add_choice(command, "--cache", parsed.catalog.cold, {{"warm", false}, {"cold", true}},
             "cold flushes the caches before each sample");
  add_choice(command, "--tune", parsed.exhaustive, {{"search", false}, {"exhaustive", true}},
             "exhaustive tries every variant");
  command.add_flag("--pipelines", parsed.catalog.pipelines, "Add every pipeline strategy for each kernel and size");
  command.add_flag("--ceilings", parsed.catalog.ceilings,
                   "Add the device's ceilings to your own kernels, and say which one bounds each");
}

void add_measuring_options(CLI::App& command, options& parsed, raw_options& raw) {
  const std::vector<std::pair<std::string, run_format>> formats{
      {"console", run_format::console}, {"json", run_format::json}, {"csv", run_format::csv}};
  const auto add_rounds = [&](const char* name, const char* help, bool repetitions) {
    command.add_option(name, parsed.rounds, help)
        ->type_name("N")
        ->check(between(1, 1000))
        ->each([&parsed, &raw, repetitions](const std::string&) {
          parsed.short_rounds = 0;
          raw.repetitions = raw.repetitions || repetitions;
        });
  };
  add_rounds("--rounds", "Fresh processes that each measure every row (3, and 2 more for quick rows that need them)",
             false);
  add_rounds("--benchmark_repetitions", "The same, and JSON gets an entry for each round, and aggregates", true);
  command.add_flag("--benchmark_report_aggregates_only", raw.aggregates_only, "Leave those entries out");
  command.add_flag("--benchmark_display_aggregates_only", parsed.displays_aggregates_only,
                   "The same, only for standard output");
  command.add_option("--benchmark_time_unit", parsed.layout.time_unit, "The unit of the times")
      ->check(CLI::IsMember({"ns", "us", "ms", "s"}));
  command
      .add_option("--benchmark_min_warmup_time", parsed.warm_up, "Run each row untimed for this long, in each round")
      ->type_name("SECONDS")
      ->check(between(0, 1e6));
  command.add_option("--benchmark_min_time", raw.min_time, "Sample each row for at least 0.5s, or 100x, in each round")
      ->type_name("TIME");
  command.add_option("-o,--out", raw.out, "A directory (results), or a .json file for one device")->type_name("PATH");
  add_choice(command, "--format,--benchmark_format", parsed.format, formats, "What goes to standard output");
  command.add_option("--label", parsed.label, "A text to store with the results, such as a commit");
  command.add_flag("--details", parsed.details,
                   "A line for each row, with both clocks' times; otherwise sizes are columns");
  command.add_flag("--ranking", parsed.ranking, "Search in full, and show and store the time of every variant tried");
  command.add_option("--tune-budget", parsed.tune_budget, "The longest search for one row (120; exhaustive: no limit)")
      ->type_name("SECONDS")
      ->check(between(0, 1e9));
  command.add_option("--tune-journal", parsed.tune_journal, "Add each trial to this file, and go on from those in it")
      ->type_name("FILE");
  command.add_flag("--energy", parsed.energy,
                   "Also keep each row under sustained load, for its watts, joules and sustained rate");
  add_choice(command, "--tune-for", parsed.tune_energy, {{"time", false}, {"energy", true}},
             "energy looks for the variant with the fewest joules, and implies --energy");
  command.add_flag("--samples", parsed.samples, "Store the time of every sample");
  command.add_option("--pin", parsed.pin, "Take the variants of this earlier run in place of tuning")
      ->type_name("PATH");
  command.add_option("--benchmark_out", raw.benchmark_out, "A file for the results of one device")->type_name("FILE");
  add_choice(command, "--benchmark_out_format", parsed.benchmark_out_format, formats, "That file's format (json)");
  command.add_flag("--benchmark_list_tests", raw.list_tests, "The same as the list command");
}

void add_device_commands(CLI::App& app, options& parsed, raw_options& raw) {
  auto* run = add_command(
      app, command::run, "run", "Check, then measure: a table here, and one JSON file for each device",
      {"clgauge --device gpu", "clgauge --filter triad --sizes 1M,256M", "clgauge --kernel saxpy.toml --ceilings"},
      parsed, raw);
  add_command(app, command::devices, "devices", "List platforms and devices, and say why a driver shows none",
              {"clgauge devices"}, parsed, raw);
  auto* list = add_command(app, command::list, "list", "Print the rows that a run with these options would measure",
                           {"clgauge list --filter ^peak/"}, parsed, raw);
  auto* check = add_command(
      app, command::check, "check", "Check correctness only",
      {"clgauge check --filter pipeline/add --show 10", "clgauge check --kernel saxpy.toml --sanitize"}, parsed, raw);
  auto* init = add_command(app, command::init, "init", "Write a starting kernel file from the kernels' signatures",
                           {"clgauge init saxpy.cl", "clgauge init common.h reduce.cl --entry add_groups,add_partials"},
                           parsed, raw);
  for (auto* command : {run, list, check}) add_row_options(*command, parsed, raw);
  for (auto* command : {run, list}) add_measuring_options(*command, parsed, raw);
  check->add_option("--show", parsed.show, "Print the first N inputs and outputs")
      ->type_name("N")
      ->check(between(0, 1e6));
  check->add_flag("--sanitize", parsed.sanitize, "Run under Oclgrind, and fail on a bad access or a race");
  add_device_option(*init, parsed);
  init->get_option("--device")
      ->description("Whose compiler reads it: best, cpu, gpu, P:D, or part of a name (the first)");
  repeatable(init->add_option("source", raw.sources, "The OpenCL C file, or several that are joined"))
      ->required()
      ->type_name("FILE.cl");
  repeatable(init->add_option("--entry", parsed.entries, "The kernel, or several in the order of their launches"))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
  init->add_option("--options", parsed.build_options, "Build options that it needs, such as \"-DTILE=16\"");
  init->add_option("-o,--out", raw.out, "Where to write (beside the source); never over an existing file")
      ->type_name("FILE.toml");
}

void add_application_commands(CLI::App& app, options& parsed, raw_options& raw) {
  auto* profile = add_command(
      app, command::profile, "profile", "Run a program, and show where its device time goes",
      {"clgauge profile -- python3 train.py", "clgauge profile --trace trace.json -- ./solver input"}, parsed, raw);
  auto* capture =
      add_command(app, command::capture, "capture", "Run a program, and write its launches as kernel files",
                  {"clgauge capture --out kernels/ -- ./solver input", "clgauge --kernel kernels/*.toml"}, parsed, raw);
  profile->add_option("-o,--out", raw.out, "Also write the profile as JSON")->type_name("FILE.json");
  profile->add_option("--trace", parsed.trace, "Write a timeline that Perfetto opens")->type_name("FILE.json");
  capture->add_option("-o,--out", raw.out, "A new or empty directory")->required()->type_name("DIR");
  capture->add_option("-f,--filter", parsed.filter, "Only the kernels whose names match; after a leading -, the others")
      ->type_name("REGEX");
  capture
      ->add_option_function<std::string>(
          "--data-limit", [&parsed](const std::string& text) { parsed.data_limit = parse_size(text); },
          "The most bytes of data to store (4G)")
      ->type_name("BYTES");
}

/// Takes the words after -- out of `arguments`, where the command is one that runs them.
std::vector<std::string> take_application(std::vector<std::string>& arguments) {
  if (arguments.empty() || (arguments[0] != "profile" && arguments[0] != "capture")) return {};
  const auto mark = std::ranges::find(arguments, "--");
  if (arguments.end() - mark > 1) {
    std::vector words(mark + 1, arguments.end());
    arguments.erase(mark, arguments.end());
    return words;
  }
  if (std::ranges::contains(arguments, "--help") || std::ranges::contains(arguments, "-h")) return {};
  throw input_error(fmt::format("{0} needs a program after --, as in: clgauge {0} {1}-- ./solver input", arguments[0],
                                arguments[0] == "capture" ? "--out kernels/ " : ""));
}

void add_gate_commands(CLI::App& app, options& parsed, raw_options& raw) {
  auto& gate = parsed.gate;
  auto* ab = add_command(app, command::ab, "ab", "Measure two commands in alternation, and give a verdict for each row",
                         {"clgauge ab --base 'clgauge -k old/saxpy.toml' --new 'clgauge -k saxpy.toml'"}, parsed, raw);
  auto* compare = add_command(app, command::compare, "compare", "Give a verdict for each row of stored results",
                              {"clgauge compare baseline/ new.json --threshold ^dispatch/=20"}, parsed, raw);
  auto* history = add_command(app, command::history, "history", "Find the runs at which each row changed",
                              {"clgauge history runs/"}, parsed, raw);
  // These start no worker, so their help leaves out what is about one.
  for (auto* command : {compare, history}) {
    for (const char* option : {"--verbose", "--timeout"}) command->get_option(option)->group("");
  }
  ab->add_option("--base", gate.base, "A shell command that starts a clgauge executable with its options")
      ->required()
      ->type_name("CMD");
  ab->add_option("--new", gate.changed, "The same for the side that is on trial")->required()->type_name("CMD");
  ab->add_option("--budget", raw.budget, "When to give up on open rows (8, or as long as 8 pairs of processes take)")
      ->type_name("SECONDS")
      ->check(between(0.1, 1e6));
  add_device_option(*ab, parsed);
  compare->add_option("base", gate.base, "A result file, or a directory of them")->required()->type_name("PATH");
  compare->add_option("new", gate.changed, "The same for the side that is on trial")->required()->type_name("PATH");
  history->add_option("directory", gate.base, "Result files")->required()->type_name("DIR");
  const auto add_list = [](CLI::App* command, const char* names, std::vector<std::string>& into, const char* type,
                           const std::string& help) {
    repeatable(command->add_option(names, into, help + "; repeatable"))->type_name(type)->allow_extra_args(false);
  };
  for (auto* command : {ab, compare}) {
    command->add_flag("--strict", gate.rules.strict, "Fail on an inconclusive row too");
    add_list(command, "--rename", raw.renames, "OLD=NEW", "Hold the base's kernel or row against one of another name");
    add_list(command, "--removed", raw.removals, "REGEX", "Rows that the new side is meant to lack");
    command->add_flag("--allow-no-base", gate.rules.allow_no_base,
                      "If the base is absent or broken, pass with a note that nothing was compared");
    command
        ->add_option("--config", raw.config,
                     fmt::format("Renames, removals and thresholds from a file ({}, if there is one)", usual_gate_file))
        ->type_name("FILE.toml");
  }
  for (auto* command : {ab, compare, history}) {
    add_filter_option(*command, parsed);
    add_list(command, "--threshold", raw.thresholds, "PCT",
             "The change that matters, in percent (5); REGEX=PCT for some rows");
    add_choice(*command, "--format", gate.format,
               {{"text", report_format::text},
                {"markdown", report_format::markdown},
                {"json", report_format::json},
                {"junit", report_format::junit}},
               "What goes to standard output");
    add_list(command, "-o,--out", gate.out, "FILE", "Also write a .txt, .md, .json or .xml report");
  }
}

void read_min_time(const std::string& text, options& parsed) {
  char* unit = nullptr;
  const double value = std::strtod(text.c_str(), &unit);
  const std::string_view suffix = unit;
  if (unit == text.c_str() || !(value >= 0 && value <= 1e6) || (!suffix.empty() && suffix != "s" && suffix != "x")) {
    throw input_error(fmt::format(
        "--benchmark_min_time: '{}' is neither a time such as 0.5s nor a count such as 100x, of at most 1000000",
        text));
  }
  if (suffix == "x") {
    parsed.min_samples = static_cast<std::size_t>(value);
  } else {
    parsed.min_time = seconds(value);
  }
}

void read_gate_rules(const raw_options& raw, options& parsed) {
  auto& rules = parsed.gate.rules;
  if (!raw.config.empty()) {
    read_gate_file(raw.config, rules);
  } else if ((parsed.what == command::ab || parsed.what == command::compare) &&
             std::filesystem::exists(usual_gate_file)) {
    read_gate_file(usual_gate_file, rules);
  }
  for (const auto& threshold : raw.thresholds) rules.limits.add(threshold);
  for (const auto& rename : raw.renames) rules.renames.push_back(row_rename::parse(rename));
  for (const auto& removal : raw.removals) rules.add_removal(removal);
}

void refine(const raw_options& raw, options& parsed) {
  if (raw.sizes.size() > max_sizes)
    throw input_error(fmt::format("--sizes: there are more than the limit of {}", max_sizes));
  for (const auto& size : raw.sizes) parsed.catalog.sizes.push_back(parse_size(size));
  parsed.catalog.kernel_files.assign(raw.kernels.begin(), raw.kernels.end());
  parsed.timeout = seconds(raw.timeout);
  if (!raw.min_time.empty()) read_min_time(raw.min_time, parsed);
  parsed.benchmark_out = raw.benchmark_out;
  parsed.out = raw.out.empty() && raw.benchmark_out.empty() && parsed.what == command::run ? "results" : raw.out;
  parsed.sources.assign(raw.sources.begin(), raw.sources.end());
  if (raw.repetitions || raw.aggregates_only)
    parsed.layout.rows = raw.aggregates_only ? result_layout::entries::aggregates : result_layout::entries::repetitions;
  read_gate_rules(raw, parsed);
  if (raw.budget > 0) parsed.gate.budget = seconds(raw.budget);
  parsed.energy = parsed.energy || parsed.tune_energy;
  if (parsed.energy && parsed.catalog.cold)
    throw input_error("--energy does not go with --cache cold: flushing the caches would take most of the energy");
  if (raw.list_tests) parsed.what = command::list;
}

}  // namespace

std::optional<options> parse_options(std::vector<std::string> arguments) {
  options parsed;
  raw_options raw;
  parsed.arguments = arguments;
  CLI::App app("Measures OpenCL devices and kernels. Every number comes from checked work and a checked clock.",
               "clgauge");
  app.set_version_flag("--version", "clgauge " CLGAUGE_VERSION);
  app.footer(examples({"clgauge", "clgauge devices", "clgauge --device gpu --filter triad",
                       "clgauge --kernel saxpy.toml", "clgauge compare baseline/ new.json"}) +
             "\n\nWithout a command it runs. `clgauge run --help` lists the options.\n"
             "Exit codes: 0 fine; 1 a row was wrong, slower, missing, failed, crashed or hung; 2 could not do the job, "
             "or decide; 130 "
             "interrupted.");

  add_device_commands(app, parsed, raw);
  add_application_commands(app, parsed, raw);
  add_gate_commands(app, parsed, raw);
  // A script reads its own arguments, --help among them.
  app.add_subcommand("tabulate", "Show result files side by side")->prefix_command();
  app.add_subcommand("report", "Write one self-contained HTML page, with plots, from result files")->prefix_command();

  arguments.erase(arguments.begin());
  parsed.application = take_application(arguments);
  const auto first = arguments.empty() ? "" : arguments.front();
  std::vector<std::string> commands;
  for (const auto* each : app.get_subcommands({})) {
    commands.push_back(each->get_name());
    if (each->get_name() == first && each->get_prefix_command()) {
      parsed.what = command::script;
      return parsed;
    }
  }
  if (arguments.empty() || (first.starts_with('-') && first != "--help" && first != "-h" && first != "--version")) {
    arguments.insert(arguments.begin(), "run");
  } else if (!first.starts_with('-') && !std::ranges::contains(commands, first)) {
    throw input_error(
        fmt::format("unknown command '{}'{}", first,
                    first.ends_with(".toml") ? "; a kernel file follows --kernel" : suggestion(first, commands)));
  }
  try {
    app.require_subcommand(0, 1);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0)
      throw input_error(fmt::format("{}\n`clgauge {} --help` lists the options", error.what(), arguments.front()));
    app.exit(error);
    return std::nullopt;
  }
  refine(raw, parsed);
  return parsed;
}

std::vector<row> chosen_rows(const options& given) {
  const row_filter wanted(given.filter);
  auto rows = build_catalog(given.catalog);
  wanted.apply(rows, &row::name);
  if (rows.empty()) {
    throw input_error(fmt::format(
        "no row matches the filter '{}'; `clgauge list` prints the names, and --sizes and --pipelines add more",
        given.filter));
  }
  return rows;
}

}  // namespace clgauge::cli

#include "clgauge/capture/program_store.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <regex>
#include <sstream>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/spec/source.hpp"

namespace clgauge {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(captured_unit, source, options, headers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(captured_program, units, binary, device)

namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_stem = 120;

std::string encoded(const message& value) {
  std::string bytes;
  message::to_cbor(value, bytes);
  return bytes;
}

/// Where a program's source is kept for a later capture, which may only get to see that binary.
fs::path place_for(const std::string& binary) {
  const auto caches = user_cache_directory();
  if (caches.empty()) throw std::runtime_error("the user has no home");
  return caches / "clgauge" / "programs" / fingerprint(binary);
}

/// Gathers a unit's headers under names without folders, so that none can lie outside the capture.
class header_collector {
 public:
  header_collector(std::map<std::string, std::string> given, std::vector<fs::path> directories)
      : given_(std::move(given)), directories_(std::move(directories)) {}

  std::string rewritten(const std::string& text, const source_path& home) {
    if (!text.contains("include")) return text;
    std::string made;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (const auto include = include_in(line)) {
        const auto name = collect(*include, home);
        if (!name.empty()) line = fmt::format("#include \"{}\"{}", name, include->rest);
      } else if (trimmed(line).starts_with("#include")) {
        computed = true;
      }
      made += line + '\n';
    }
    return made;
  }

  std::map<std::string, std::string> headers;
  bool computed = false;  ///< a macro names a header

 private:
  std::string collect(const include_line& include, const source_path& home) {
    const bool given = given_.contains(include.name);
    const auto found = given ? std::optional(home.sibling(include.name)) : include.find(home, directories_);
    if (!found) return {};
    const auto key = given ? fs::path(include.name) : fs::weakly_canonical(found->path);
    if (names_.contains(key)) return names_.at(key);
    const auto& name = names_[key] = take_name(file_stem(key.filename().string()), taken_);
    auto text = rewritten(given ? given_.at(include.name) : found->text(), *found);
    headers[name] = std::move(text);
    return name;
  }

  std::map<std::string, std::string> given_;
  std::vector<fs::path> directories_;
  std::map<fs::path, std::string> names_;
  std::set<std::string> taken_;
};

captured_unit unit_of(const message& said, const std::vector<std::string>& payloads) {
  const source_path home{fs::path(said.at("folder").get<std::string>()) / "program.cl"};
  auto options = printable(said.at("options").get<std::string>());
  auto directories = resolve_include_options(options, home);
  directories.push_back(home.path.parent_path());
  std::map<std::string, std::string> given;
  for (std::size_t at = 1; at < payloads.size(); ++at) given[said.at("headers").at(at - 1)] = payloads[at];
  header_collector collector(std::move(given), std::move(directories));
  auto source = collector.rewritten(replaced(payloads.at(0), std::string(1, '\0'), ""), home);
  if (!collector.computed) options = std::regex_replace(options, std::regex(R"((^| )-I\S+)"), "");
  return {std::move(source), trimmed(options), std::move(collector.headers)};
}

}  // namespace

std::size_t program_store::add(captured_program program) {
  const auto [entry, is_new] = numbers_.emplace(fingerprint(encoded(program)), programs_.size());
  if (is_new) programs_.push_back(std::move(program));
  return entry->second;
}

message program_store::answer(const message& said, const std::vector<std::string>& payloads) {
  const auto& op = said.at("op");
  captured_program program;
  if (op == "source") program.units = {unit_of(said, payloads)};
  if (op == "link") {
    for (const auto& part : said.at("parts")) {
      const auto& units = programs_.at(part).units;
      if (units.empty()) return {{"number", 0}};
      program.units.append_range(units);
    }
  }
  try {
    if (op == "keep") {
      const auto& kept = programs_.at(said.at("program"));
      for (const auto& binary : kept.units.empty() ? std::vector<std::string>{} : payloads) {
        fs::create_directories(place_for(binary).parent_path());
        fs::permissions(place_for(binary).parent_path(), fs::perms::owner_all);
        replace_file(place_for(binary), encoded(kept));
      }
      return nullptr;
    }
    if (op == "binary") {
      program = {{}, payloads.at(0), trimmed(said.at("device").get<std::string>())};
      program = message::from_cbor(read_file(place_for(program.binary), gibi)).get<captured_program>();
    }
  } catch (const std::exception& error) {
    spdlog::debug("a binary has no source: {}", printable(error.what()));
  }
  return {{"number", add(std::move(program))}};
}

const captured_program* program_store::find(std::size_t number) const {
  return number > 0 && number < programs_.size() ? &programs_[number] : nullptr;
}

std::pair<std::string, bool> program_store::name_for(const std::string& contents, const std::string& entry) {
  const auto [known, is_new] = names_.try_emplace(fingerprint(contents));
  if (is_new) known->second = take_name(file_stem(entry), taken_);
  return {known->second, is_new};
}

std::string program_store::write(const captured_unit& unit, const std::string& entry, const fs::path& folder,
                                 std::string_view separator) {
  const auto [name, is_new] = name_for(unit.source + encoded(unit.headers), entry);
  const auto headers = name + ".headers";
  if (is_new) {
    replace_file(folder / (name + ".cl"), unit.source);
    if (!unit.headers.empty()) fs::create_directory(folder / headers);
    for (const auto& [header, text] : unit.headers) replace_file(folder / headers / header, text);
  }
  const auto options = trimmed(unit.options + (unit.headers.empty() ? "" : " -I " + headers));
  return fmt::format("source = \"{}.cl\"", name) +
         (options.empty() ? "" : fmt::format("{}options = {}", separator, in_quotes(options)));
}

std::string program_store::write(std::size_t number, const std::string& entry, const fs::path& folder) {
  const auto& program = programs_.at(number);
  if (program.units.empty()) {
    const auto [name, is_new] = name_for(program.binary, entry);
    if (is_new) replace_file(folder / (name + ".bin"), program.binary);
    return fmt::format("binary = {{ file = \"{}.bin\", device = {} }}\n", name, in_quotes(program.device));
  }
  auto main = std::ranges::find_if(program.units, [&](const captured_unit& each) {
    return each.source.contains(entry) && each.source.contains("kernel");
  });
  if (main == program.units.end()) --main;
  auto lines = write(*main, entry, folder, "\n") + "\n";
  std::vector<std::string> others;
  for (const auto& unit : program.units) {
    if (&unit != &*main) others.push_back(fmt::format("{{ {} }}", write(unit, entry + "_linked", folder, ", ")));
  }
  return others.empty() ? lines : fmt::format("{}link = [{}]\n", lines, fmt::join(others, ", "));
}

std::string file_stem(std::string_view text) {
  const auto stem =
      std::regex_replace(std::string(text.substr(0, longest_stem)), std::regex(R"(^\.|[^A-Za-z0-9_.])"), "_");
  return stem.empty() ? "_" : stem;
}

std::string take_name(const std::string& stem, std::set<std::string>& taken) {
  auto name = stem;
  for (int count = 2; !taken.insert(lower_case(name)).second; ++count) name = fmt::format("{}-{}", stem, count);
  return name;
}

}  // namespace clgauge

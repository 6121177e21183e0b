#include "clgauge/spec/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

#include "clgauge/base/embedded.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_source_bytes = 16 * mebi;
constexpr std::size_t max_include_depth = 32;

/// What follows `#word` on a line, or nothing if it is any other line.
std::string directive_argument(const std::string& line, std::string_view word) {
  const auto text = trimmed(line);
  const auto directive = text.starts_with('#') ? trimmed(text.substr(1)) : "";
  return directive.starts_with(word) ? trimmed(directive.substr(word.size())) : "";
}

std::string line_mark(std::size_t line, const source_path& file) {
  return fmt::format("#line {} {}\n", line, in_quotes(file.path.string()));
}

bool ends_in_comment(std::string_view line, bool in_comment) {
  for (std::size_t at = 0; at + 1 < line.size(); ++at) {
    const auto pair = line.substr(at, 2);
    if (!in_comment && pair == "//") break;
    if (pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    }
  }
  return in_comment;
}

class includer {
 public:
  explicit includer(const std::vector<std::filesystem::path>& directories) : directories_(directories) {}

  void append(const source_path& file) {
    // A file that includes itself, through others or not, relies on a guard that would make it empty.
    if (once_.contains(file.path) || std::ranges::contains(open_, file.path)) return;
    open_.push_back(file.path);
    std::istringstream lines(file.text());
    text_ += line_mark(1, file);
    std::size_t number = 0;
    bool in_comment = false;
    for (std::string line; std::getline(lines, line);) {
      ++number;
      const bool replaced = !in_comment && replace(line, file);
      in_comment = ends_in_comment(line, in_comment);
      if (replaced) {
        text_ += line_mark(number, file) + (in_comment ? "/*\n" : "\n");
      } else {
        text_ += line + '\n';
        // A mark inside a branch that is not taken is skipped with it.
        if (!in_comment && !directive_argument(line, "e").empty() && !trimmed(line).ends_with('\\'))
          text_ += line_mark(number + 1, file);
      }
      if (text_.size() > max_source_bytes || open_.size() > max_include_depth) {
        throw input_error(fmt::format("{}: with its includes it is over the limit of 16 MiB or of {} levels",
                                      open_.front().string(), max_include_depth));
      }
    }
    open_.pop_back();
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  bool replace(const std::string& line, const source_path& file) {
    if (directive_argument(line, "pragma") == "once") {
      once_.insert(file.path);
      return true;
    }
    // A file that a C++ program includes as a raw string.
    if (trimmed(line) == "R\"(" || trimmed(line) == ")\"") return true;
    const auto include = include_in(line);
    const auto header = include ? include->find(file, directories_) : std::nullopt;
    // The compiler may have it among its own, and otherwise reports it.
    if (!header) return false;
    append(*header);
    return true;
  }

  const std::vector<std::filesystem::path>& directories_;
  std::string text_;
  std::vector<std::filesystem::path> open_;
  std::set<std::filesystem::path> once_;
};

}  // namespace

source_path source_path::sibling(const std::string& relative) const {
  const auto joined = path.parent_path() / relative;
  // Dropping "dir/.." is wrong where dir is a symbolic link.
  std::error_code unknown;
  const bool same = built_in || std::filesystem::equivalent(joined, joined.lexically_normal(), unknown);
  return {same ? joined.lexically_normal() : joined, built_in};
}

bool source_path::exists() const {
  std::error_code unknown;
  return built_in ? embedded_files().contains(path.string()) : std::filesystem::is_regular_file(path, unknown);
}

std::string source_path::text() const {
  auto text = built_in ? std::string(embedded_files().at(path.string())) : read_file(path, max_source_bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.contains('\0'))
    throw input_error(fmt::format("{}: this is not UTF-8 text; save it as UTF-8", path.string()));
  return text;
}

std::optional<source_path> include_line::find(const source_path& home,
                                              const std::vector<std::filesystem::path>& directories) const {
  std::vector<source_path> places;
  if (quoted) places.push_back(home.sibling(name));
  for (const auto& directory : directories) places.push_back(source_path{directory / ""}.sibling(name));
  const auto header = std::ranges::find_if(places, &source_path::exists);
  return header != places.end() ? std::optional(*header) : std::nullopt;
}

std::optional<include_line> include_in(const std::string& line) {
  const auto argument = directive_argument(line, "include");
  const bool quoted = argument.starts_with('"');
  if (!quoted && !argument.starts_with('<')) return std::nullopt;
  const auto end = std::min(argument.find(quoted ? '"' : '>', 1), argument.size());
  return include_line{argument.substr(1, end - 1), quoted, argument.substr(std::min(end + 1, argument.size()))};
}

std::vector<std::filesystem::path> resolve_include_options(std::string& options, const source_path& home) {
  std::vector<std::filesystem::path> directories;
  options.insert(0, " ");
  for (auto at = options.find(" -I"); at != std::string::npos; at = options.find(" -I", at)) {
    const auto first = std::min(options.find_first_not_of(' ', at + 3), options.size());
    const bool quoted = options[first] == '"' || options[first] == '\'';
    const auto start = first + (quoted ? 1 : 0);
    const auto end = std::min(options.find(quoted ? options[first] : ' ', start), options.size());
    const auto& directory = directories.emplace_back(home.sibling(options.substr(start, end - start)).path);
    const auto full = std::filesystem::absolute(directory.empty() ? "." : directory).string();
    const auto passed_on = full.find_first_of(" \t\"'\\") == std::string::npos ? " -I" + full : "";
    options.replace(at, end + (quoted ? 1 : 0) - at, passed_on);
    at += passed_on.size();
  }
  options = trimmed(options);
  return directories;
}

std::string joined_sources(const std::vector<source_path>& files,
                           const std::vector<std::filesystem::path>& directories) {
  includer whole(directories);
  for (const auto& file : files) whole.append(file);
  return whole.text();
}

}  // namespace clgauge

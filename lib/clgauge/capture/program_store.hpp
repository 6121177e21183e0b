// The programs that an application builds: their sources with the headers, or else their binaries.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "clgauge/platform/observer_link.hpp"

namespace clgauge {

struct captured_unit {
  /// Each #include of a header that was found names it as `headers` does.
  std::string source;
  std::string options;
  std::map<std::string, std::string> headers;
};

struct captured_program {
  std::vector<captured_unit> units;
  std::string binary, device;  ///< only without units
};

class program_store {
 public:
  /// Answers the requests "source", "link", "binary" and "keep".
  message answer(const message& said, const std::vector<std::string>& payloads);

  /// Null if nothing is known of it.
  [[nodiscard]] const captured_program* find(std::size_t number) const;
  /// Writes those of the program's files that are not there yet. Returns the lines of a kernel file that name them.
  std::string write(std::size_t number, const std::string& entry, const std::filesystem::path& folder);

 private:
  std::size_t add(captured_program program);
  /// A new name for each new fingerprint, and whether it is new.
  std::pair<std::string, bool> name_for(const std::string& contents, const std::string& entry);
  std::string write(const captured_unit& unit, const std::string& entry, const std::filesystem::path& folder,
                    std::string_view separator);

  std::vector<captured_program> programs_{1};
  std::map<std::string, std::size_t> numbers_;  ///< by fingerprint
  std::map<std::string, std::string> names_;    ///< likewise
  std::set<std::string> taken_;
};

/// The text with only letters, digits, _ and inner dots, and short enough for a file's name.
std::string file_stem(std::string_view text);
/// `stem`, or else the first of stem-2, stem-3, ... that is not taken, whatever its case. It then is.
std::string take_name(const std::string& stem, std::set<std::string>& taken);

}  // namespace clgauge

#include "clgauge/device/registry.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

std::string variable(const variable_lookup& lookup, const char* name, const std::string& otherwise) {
  const char* value = lookup(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::string default_vendors(const variable_lookup& lookup) {
  return variable(lookup, "OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
}

}  // namespace

std::string vendors_location(const variable_lookup& lookup) {
  return variable(lookup, "OCL_ICD_VENDORS", default_vendors(lookup));
}

std::vector<registered_driver> registered_drivers(const variable_lookup& lookup) {
  std::vector<registered_driver> drivers;
  for (const auto& library : split(variable(lookup, "OCL_ICD_FILENAMES", ""), ':'))
    drivers.push_back({"OCL_ICD_FILENAMES", library});

  const fs::path location = vendors_location(lookup);
  std::error_code ignored;
  std::vector<fs::path> entries;
  if (fs::is_directory(location, ignored)) {
    entries.assign(fs::directory_iterator(location, ignored), {});
    std::ranges::sort(entries);
  } else if (location.extension() == ".icd") {
    const auto among_vendors = default_vendors(lookup) / location;
    entries = {fs::exists(among_vendors, ignored) ? among_vendors : location};
  } else if (location.filename().string().contains(".so")) {
    drivers.push_back({"OCL_ICD_VENDORS", location});
  }
  for (const auto& entry : entries) {
    if (entry.extension() == ".icd") drivers.push_back({entry, read_system_line(entry)});
  }
  return drivers;
}

std::map<std::string, std::string> environment_for(const registered_driver& driver) {
  return {{"OCL_ICD_VENDORS", driver.library}, {"OCL_ICD_FILENAMES", driver.library}};
}

std::string load_error(const std::string& library) {
  if (library.empty()) return "the entry is empty or cannot be read";
  return dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr ? dlerror() : "";
}

}  // namespace clgauge

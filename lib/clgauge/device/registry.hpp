// The drivers that are registered with the OpenCL loader, read without loading any of them.
#pragma once

#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace clgauge {

struct registered_driver {
  std::string entry;    ///< the .icd file, or the variable that names the library
  std::string library;  ///< as the loader would open it
};

using variable_lookup = std::function<const char*(const char* name)>;

/// Where the loader looks: OCL_ICD_VENDORS, or its default.
std::string vendors_location(const variable_lookup& lookup = std::getenv);

std::vector<registered_driver> registered_drivers(const variable_lookup& lookup = std::getenv);

/// The variables that make either loader, ocl-icd or Khronos's, load this driver and no other.
std::map<std::string, std::string> environment_for(const registered_driver& driver);

/// Opens the library, and returns the dynamic loader's error if that fails. Only a worker calls this.
std::string load_error(const std::string& library);

}  // namespace clgauge

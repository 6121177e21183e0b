#include "clgauge/results/row_name.hpp"

#include <string_view>

namespace clgauge {

row_name row_name::of(const std::string& name) {
  const bool cold = name.ends_with("/cold");
  const auto sized = name.substr(0, name.size() - (cold ? std::string_view("/cold").size() : 0));
  const auto slash = sized.find_last_not_of("0123456789");
  const auto digits = sized.size() - slash - 1;
  if (slash == std::string::npos || sized[slash] != '/' || digits == 0 || digits > 15) return {name};
  return {sized.substr(0, slash), std::stoull(sized.substr(slash + 1)), cold};
}

}  // namespace clgauge

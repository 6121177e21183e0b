// The variants that the last run on a device chose, kept among the user's caches. They are where the next search
// starts and what it has to beat; each is checked and measured afresh.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "clgauge/results/cache_file.hpp"
#include "clgauge/workload/row.hpp"

namespace clgauge {

class variant_cache {
 public:
  /// A file that is missing or damaged is an empty cache.
  explicit variant_cache(const device_info& device);

  /// Nothing if the kernel's source or options have changed since.
  [[nodiscard]] std::optional<variant> find(const row& subject) const;
  void remember(const row& subject, const variant& chosen);
  /// How many runs have saved their choices for this row.
  [[nodiscard]] std::size_t runs(const row& subject) const;
  void save();

  struct entry {
    std::string source;
    variant chosen;
    std::size_t runs = 0;
  };

 private:
  cache_file file_;
  std::map<std::string, entry> entries_;
  bool changed_ = false;
};

}  // namespace clgauge

#include "clgauge/verify/verified_outputs.hpp"

#include "clgauge/base/error.hpp"

namespace clgauge {

check_report verified_outputs::check(const std::string& question, const region& output,
                                     const std::function<check_report()>& compare) {
  const auto contents = output.contents_digest();
  const auto key = fingerprint(question + contents.hex());
  if (const auto* found = find(key)) return *found;
  const auto report = compare();
  // Otherwise the entry could vouch for bits that `compare` never saw.
  if (output.contents_digest() != contents) throw wrong_result("the output changed between two readings");
  return add(key, report);
}

}  // namespace clgauge

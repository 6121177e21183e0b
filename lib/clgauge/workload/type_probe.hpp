// Asks the device's compiler how it lays out a struct or a typedef of a kernel's source.
#pragma once

#include "clgauge/spec/record.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// A source, with the options of its plain variant.
struct program_text {
  const std::string& source;
  std::string options;

  /// Whether its compiler can be asked about the type. A binary's cannot.
  [[nodiscard]] bool knows(const std::string& type) const;
};

program_text program_of(const kernel_file& file, const device_facts& device, std::size_t n);

/// Throws input_error, beginning with `origin`, if no host can fill the type; and build_error if the source is at
/// fault.
std::shared_ptr<const record> layout_of(workbench& bench, const program_text& program, const std::string& type,
                                        const std::string& origin);

/// This works for any type. One that the program does not know counts as bytes.
std::size_t size_on_device(workbench& bench, const program_text& program, const std::string& type);

}  // namespace clgauge

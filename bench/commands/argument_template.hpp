// What `init` writes for one of a kernel's parameters.
#pragma once

#include "clgauge/device/signature.hpp"
#include "clgauge/workload/type_probe.hpp"

namespace clgauge {

struct template_line {
  std::string key, value, remark;
  bool commented_out = false;
};

struct argument_template {
  std::vector<template_line> lines;
  bool written = false;
  bool only_written = false;  ///< as far as the kernel's text shows
  std::string value;          ///< for one that is passed by value
};

/// `body` is the kernel's text, and `length` what a buffer gets. Throws input_error if no kernel file can pass it.
argument_template template_for(workbench& bench, const program_text& program, const kernel_parameter& parameter,
                               const std::string& body, const std::string& length);

/// The dimensions of an image, but for its layers; 0 for any other parameter.
std::size_t image_dimensions(const kernel_parameter& parameter);

}  // namespace clgauge

// Stored results. Plain result files are the only store.
#pragma once

#include <filesystem>
#include <map>

#include "clgauge/results/model.hpp"

namespace clgauge {

/// The file, or the .json files in the directory and below it. Throws input_error if there is none.
std::vector<std::filesystem::path> result_files_in(const std::filesystem::path& path);

/// Their runs, oldest first. Throws input_error, naming a bad one.
std::vector<run_result> load_runs(const std::filesystem::path& path);
/// The same, with only the rows that `filter` lets through. Throws input_error if that is none.
std::vector<run_result> load_runs(const std::filesystem::path& path, const std::string& filter);

using device_runs = std::vector<const run_result*>;

/// A device is known by its name and its place in its platform: host names and drivers change from run to run.
std::string device_key(const device_info& device);
std::map<std::string, device_runs> by_device(const std::vector<run_result>& runs);

}  // namespace clgauge

// Stored results. Plain result files are the only store.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "clgauge/results/model.hpp"

namespace clgauge {

/// The file; or each .json file in the directory and below it, once, but for hidden ones and those in a folder called
/// `reference`. Throws input_error if there is none.
std::vector<std::filesystem::path> result_files_in(const std::filesystem::path& path);

/// Calls `take`, on several threads, with the index and the run of each file that is not the report of a gate or a
/// history. Throws input_error, naming a bad one, or if all are such reports.
void for_each_run(std::span<const std::filesystem::path> files,
                  const std::function<void(std::size_t, run_result)>& take);

/// Their runs, oldest first.
std::vector<run_result> load_runs(std::span<const std::filesystem::path> files);

/// Host names and a driver's version change from run to run, and are no part of this.
bool same_device(const device_info& first, const device_info& second);

/// The runs of one device under one driver, through that driver's upgrades.
struct device_series {
  std::string title;
  std::vector<const run_result*> runs;
};

/// `runs` are oldest first. Versions of a driver that take turns, and do not follow one another, are separate series.
std::vector<device_series> by_device(const std::vector<run_result>& runs);

}  // namespace clgauge

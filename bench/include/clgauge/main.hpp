// The whole clgauge program, for an executable that brings workloads of its own.
#pragma once

#include <vector>

#include "clgauge/workload/catalog.hpp"

namespace clgauge {

/// Call this first thing in main, and return what it returns. Workers are new processes of the same executable, so
/// whatever comes before it runs in each of them too. `workloads` replace the built-in rows.
int main(int argc, char** argv, std::vector<custom_workload> workloads = {});

}  // namespace clgauge

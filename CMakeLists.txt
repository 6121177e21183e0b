cmake_minimum_required(VERSION 3.22...3.31)
project(clgauge VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Checked benchmarks of OpenCL devices and kernels")

option(CLGAUGE_TESTS "Build the tests" OFF)
option(CLGAUGE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${CLGAUGE_WERROR}>:-Werror>)

add_subdirectory(lib)
add_subdirectory(bench)
if(CLGAUGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

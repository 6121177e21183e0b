cmake_minimum_required(VERSION 4.4)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "The loops that need -O3 ask for it themselves")
project(clgauge VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Checked benchmarks of OpenCL devices and kernels")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "clgauge needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Set CXX to a later one, and configure a new build directory.")
endif()

option(CLGAUGE_TESTS "Build the tests" OFF)
option(CLGAUGE_WERROR "Treat warnings as errors" OFF)
option(CLGAUGE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/unity.cmake)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${CLGAUGE_WERROR}>:-Werror>)
if(CLGAUGE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # The sanitizers make GCC report uninitialised values within std::regex.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(lib)
add_subdirectory(bench)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/packaging.cmake)
endif()
if(CLGAUGE_TESTS)
  enable_testing()
  add_subdirectory(examples/prefix_sum)
  add_subdirectory(tests)
endif()

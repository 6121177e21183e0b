find_package(GTest CONFIG REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

file(GLOB fault_sources CONFIGURE_DEPENDS faults/*.cpp)
add_library(fault_layer MODULE ${fault_sources})
target_compile_definitions(fault_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_include_directories(fault_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

add_library(made_up_nvml MODULE sensors/nvml.cpp)
set_target_properties(made_up_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY sensors)

# The drivers leak, some tests' kernels crash, and Oclgrind is loaded before the sanitizer's runtime.
set(environment "ASAN_OPTIONS=verify_asan_link_order=0:allocator_may_return_null=1:handle_segv=0"
                "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0")

foreach(kind unit device)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  add_executable(${kind}_tests ${sources})
  clgauge_compile_by_folder(${kind}_tests)
  target_compile_options(${kind}_tests PRIVATE -O0)
  target_include_directories(${kind}_tests PRIVATE . ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${kind}_tests PRIVATE clgauge::clgauge fmt::fmt nlohmann_json::nlohmann_json GTest::gmock_main)
  add_test(NAME ${kind} COMMAND ${kind}_tests)
  set_tests_properties(${kind} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
target_compile_definitions(unit_tests PRIVATE CLGAUGE_SHARED_RULES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/shared_rules.json")

add_executable(library_calls programs/library_calls.cpp)
target_link_libraries(library_calls PRIVATE clgauge::clgauge)

# Clang's libFuzzer drives this; other compilers only see that it still builds.
add_library(fuzz_parsers OBJECT fuzz/parsers.cpp)
target_include_directories(fuzz_parsers PRIVATE .)
target_link_libraries(fuzz_parsers PRIVATE clgauge::core)

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(path IN LISTS cli_tests)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${path})
  # A user's project is not linked with the sanitizers.
  if(CLGAUGE_SANITIZE AND name STREQUAL "package")
    continue()
  endif()
  add_test(NAME ${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${path})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT
    "${environment};CLGAUGE_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
# One loads a core on purpose, and the other has launches that take a good part of their timeout.
set_tests_properties(drivers timing PROPERTIES RUN_SERIAL ON)
# Oclgrind deletes an image as if it were a buffer.
set_tests_properties(oclgrind own_kernels PROPERTIES
  ENVIRONMENT_MODIFICATION "ASAN_OPTIONS=string_append::new_delete_type_mismatch=0")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS clgauge/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/scripts
     ${PROJECT_SOURCE_DIR}/scripts/*.py ${PROJECT_SOURCE_DIR}/scripts/*.html ${PROJECT_SOURCE_DIR}/scripts/*.css
     ${PROJECT_SOURCE_DIR}/scripts/*.js)
list(TRANSFORM scripts PREPEND ${PROJECT_SOURCE_DIR}/scripts/ OUTPUT_VARIABLE script_paths)

set(archive ${CMAKE_CURRENT_BINARY_DIR}/scripts.zip)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip ${scripts}
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DARCHIVE=${archive} -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/scripts
  DEPENDS ${kernels} ${script_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

add_library(clgauge_core STATIC ${sources})
clgauge_compile_by_folder(clgauge_core)
target_sources(clgauge_core PRIVATE ${embedded})
add_library(clgauge::core ALIAS clgauge_core)
set_target_properties(clgauge_core PROPERTIES EXPORT_NAME core)
target_compile_features(clgauge_core PUBLIC cxx_std_23)
target_include_directories(clgauge_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
# Boost.Compute's destructors would assert on a driver's error, and end the process.
target_compile_definitions(clgauge_core PUBLIC CL_TARGET_OPENCL_VERSION=120 BOOST_COMPUTE_MAX_CL_VERSION=102
                                               BOOST_DISABLE_ASSERTS)
target_link_libraries(clgauge_core
  PUBLIC OpenCL::OpenCL Boost::headers
  PRIVATE Threads::Threads fmt::fmt spdlog::spdlog PkgConfig::clgauge_xxhash PkgConfig::clgauge_zip ${CMAKE_DL_LIBS}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# toml++ is used as headers, whether or not its package has a library too.
target_include_directories(clgauge_core SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

# The loops over whole arrays need the vectoriser, also in a project that is built for debugging. References are exact
# only without contraction.
set(hot spec/formula spec/functions spec/types verify/compare verify/fill verify/total device/region device/checksum)
list(TRANSFORM hot REPLACE "(.+)" "clgauge/\\1.cpp")
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-trapping-math;-fno-math-errno")

add_subdirectory(interpose)
set(interposed ${CMAKE_CURRENT_BINARY_DIR}/interpose/libclgauge_interpose.so)
set_target_properties(clgauge_interpose PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}/interpose>)
add_library(clgauge_interposed OBJECT interposed_library.cpp)
add_dependencies(clgauge_interposed clgauge_interpose)
target_include_directories(clgauge_interposed PRIVATE .)
target_compile_definitions(clgauge_interposed PRIVATE CLGAUGE_INTERPOSE_FILE="${interposed}")
set_source_files_properties(interposed_library.cpp PROPERTIES OBJECT_DEPENDS ${interposed})
target_sources(clgauge_core PRIVATE $<TARGET_OBJECTS:clgauge_interposed>)

include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::clgauge_xxhash)
check_cxx_symbol_exists(XXH3_128bits_dispatch xxh_x86dispatch.h CLGAUGE_XXHASH_DISPATCH)
if(CLGAUGE_XXHASH_DISPATCH)
  set_source_files_properties(clgauge/base/digest.cpp PROPERTIES COMPILE_DEFINITIONS CLGAUGE_XXHASH_DISPATCH)
endif()

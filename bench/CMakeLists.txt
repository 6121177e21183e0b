file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp output/*.cpp workers/*.cpp)

add_library(clgauge_program STATIC ${sources})
clgauge_compile_by_folder(clgauge_program)
add_library(clgauge::clgauge ALIAS clgauge_program)
set_target_properties(clgauge_program PROPERTIES EXPORT_NAME clgauge)
target_include_directories(clgauge_program PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_compile_definitions(clgauge_program PRIVATE CLGAUGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(clgauge_program
  PUBLIC clgauge::core
  PRIVATE benchmark::benchmark fmt::fmt spdlog::spdlog
          $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_executable(clgauge main.cpp)
set_target_properties(clgauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(clgauge PRIVATE clgauge::clgauge)

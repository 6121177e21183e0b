# The library that `profile` and `capture` have an application's OpenCL loader load. It is compiled into the program.
# It brings its own C++ runtime, since the application may have an older one, and it is never sanitized or unloaded.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clgauge_interpose MODULE ${sources})
clgauge_compile_by_folder(clgauge_interpose)
target_compile_definitions(clgauge_interpose PRIVATE CL_TARGET_OPENCL_VERSION=300 JSON_NO_IO)
target_compile_options(clgauge_interpose PRIVATE -fno-sanitize=all -fno-semantic-interposition)
target_include_directories(clgauge_interpose PRIVATE ..)
target_include_directories(clgauge_interpose SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clgauge_interpose PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(clgauge_interpose PRIVATE -fno-sanitize=all -static-libstdc++ -s
                    LINKER:--gc-sections,-z,nodelete,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

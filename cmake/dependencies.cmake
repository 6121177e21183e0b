# The libraries that clgauge links. Its build reads this file, and so does find_package(clgauge).
find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)

# xxHash's packages have a pkg-config file, but none for CMake, and libzip's for CMake asks for its programs too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(clgauge_xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)
pkg_check_modules(clgauge_zip REQUIRED IMPORTED_TARGET GLOBAL libzip)

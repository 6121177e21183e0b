cmake_minimum_required(VERSION 4.4)
project(prefix_sum CXX)

if(NOT TARGET clgauge::clgauge)
  find_package(clgauge REQUIRED)
endif()

add_executable(prefix_sum main.cpp)
target_link_libraries(prefix_sum PRIVATE clgauge::clgauge)

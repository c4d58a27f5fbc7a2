# A user's project, which knows Canopy only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(CanopyUser LANGUAGES C CXX)

find_package(Canopy 0.1 REQUIRED)

add_executable(allocate-c allocate.c)
target_link_libraries(allocate-c PRIVATE Canopy::canopy)

foreach(program IN ITEMS allocate schedule simulate)
  add_executable(${program}-cxx ${program}.cpp)
  target_link_libraries(${program}-cxx PRIVATE Canopy::cxx)
endforeach()

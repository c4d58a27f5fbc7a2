cmake_minimum_required(VERSION 3.25)
project(Canopy VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A graph-based resource matcher for HPC")

option(CANOPY_TESTS "Build the tests and benchmarks" ON)
option(CANOPY_PYTHON "Build the Python module, except with the sanitizers" ON)
option(CANOPY_KUBE "Build resource-kube, which needs libcurl and cpp-httplib; the tests need it" ON)
option(CANOPY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CANOPY_FUZZ "Build the libFuzzer targets, with the sanitizers; needs clang" OFF)
option(CANOPY_UNITY "Compile the files of each folder as one, which is faster to build and to run" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition -fno-plt)
# GCC takes the source files of a unity build for headers, in which unnamed namespaces are suspect.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
# Sets of siblings are counted all the time, and every x86 processor since 2008 can do that itself.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mpopcnt)
endif()
if(CANOPY_FUZZ)
  set(CANOPY_SANITIZE ON)
  add_compile_options(-fsanitize=fuzzer-no-link -gline-tables-only
                      -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/t/fuzz/ignorelist)
endif()
if(CANOPY_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -UNDEBUG)
  add_link_options(-fsanitize=address,undefined)
endif()

# Includes name paths from here. t/includes checks that they run one way.
include_directories(${PROJECT_SOURCE_DIR})

# Most of the time of a build goes into headers that the files of a folder have in common. So two
# files of one folder must not give one name to different things, even in unnamed namespaces.
function(canopy_unify target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CANOPY_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# A match runs through many small functions. GCC's budget for inlining is that of one source file,
# and a whole folder uses it up. With more inlined, GCC 12 warns of copies that cannot happen.
# At -O2 it also vectorises only loops of a fixed length.
function(canopy_hot_path target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release
     AND NOT CANOPY_SANITIZE)
    target_compile_options(${target} PRIVATE --param=inline-unit-growth=200
                           --param=max-inline-insns-single=200 --param=max-inline-insns-auto=40
                           -fvect-cost-model=cheap -Wno-restrict -Wno-stringop-overread)
  endif()
endfunction()

# A room is one folder and one library. Further arguments name subfolders to leave out.
function(canopy_room name)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "(^|/)main\\.cpp$")
  foreach(folder IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(canopy_${name} STATIC ${sources})
  canopy_unify(canopy_${name})
endfunction()

# Linked so, a program loads only the code that it calls.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
set(Boost_USE_STATIC_LIBS ON CACHE BOOL "Link Boost.Program_options into the programs")
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(RapidJSON REQUIRED)
find_package(yaml-cpp REQUIRED)

add_subdirectory(planner)
add_subdirectory(resource)
add_subdirectory(graphs)
add_subdirectory(match)
add_subdirectory(utils)
if(CANOPY_PYTHON AND NOT CANOPY_SANITIZE)
  add_subdirectory(python)
endif()
if(CANOPY_TESTS)
  enable_testing()
  add_subdirectory(t)
endif()
include(utils/package/deb.cmake)

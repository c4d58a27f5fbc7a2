find_package(GTest REQUIRED)
include(GoogleTest)

add_test(NAME Grug2dot.WritesThePictureBesideTheRecipe
         COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:grug2dot>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/grug2dot.cmake)

# One test program for each room, from the files in the folder of its name.
function(canopy_tests room)
  file(GLOB sources CONFIGURE_DEPENDS ${room}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test-${room} ${sources})
  canopy_unify(test-${room})
  target_link_libraries(test-${room} PRIVATE canopy_${room} ${ARGN} fmt::fmt GTest::gmock_main)
  target_compile_definitions(test-${room} PRIVATE CANOPY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Unoptimised test code builds in half the time; the code under test is optimised.
  target_compile_options(test-${room} PRIVATE -O0)
  set_target_properties(test-${room} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/t)
  gtest_discover_tests(test-${room} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

# One test for each file of pytest in the current folder, such as Flux.jobs. The variable gives them
# the program. Files that match a further argument are left out.
function(canopy_pytests suite variable program)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(pattern IN LISTS ARGN)
    list(FILTER files EXCLUDE REGEX ${pattern})
  endforeach()
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "${suite}.\\1" name ${file})
    add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
                         ENVIRONMENT ${variable}=$<TARGET_FILE:${program}>)
  endforeach()
endfunction()

canopy_tests(planner)
canopy_tests(resource)
canopy_tests(graphs pugixml::pugixml)
canopy_tests(match canopy_schedule)
canopy_tests(schedule)
canopy_tests(utils)
add_subdirectory(utils)
canopy_tests(flux)
add_subdirectory(flux)
canopy_tests(kube)
add_subdirectory(kube)
canopy_tests(sim ZLIB::ZLIB)
add_test(NAME Report.WorksInABrowser
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sim/browser_test $<TARGET_FILE:resource-sim>)
set_tests_properties(Report.WorksInABrowser PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
target_compile_definitions(test-sim PRIVATE RESOURCE_SIM="$<TARGET_FILE:resource-sim>")
add_dependencies(test-sim resource-sim)

# A test builds these against an installed copy. This target gives the lint their compile commands.
file(GLOB installed_sources CONFIGURE_DEPENDS utils/installed/*.c utils/installed/*.cpp)
add_library(installed_sources OBJECT EXCLUDE_FROM_ALL ${installed_sources})
target_link_libraries(installed_sources PRIVATE canopy)
target_include_directories(installed_sources PRIVATE ${PROJECT_SOURCE_DIR}/utils/capi)

if(TARGET canopy_python)
  add_subdirectory(python)
endif()

add_subdirectory(fuzz)
if(NOT CANOPY_SANITIZE)
  add_subdirectory(benchmarks)
  add_subdirectory(docs)
  add_test(NAME Package.ManPagesAndCompletionFollowHelp
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/help ${PROJECT_BINARY_DIR})
endif()

add_test(NAME Includes.NameRealPathsAndRunOneWay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes)

pkg_check_modules(libedit REQUIRED IMPORTED_TARGET GLOBAL libedit)

canopy_room(utils shell sim)
target_link_libraries(canopy_utils PUBLIC canopy_graphs canopy_schedule PRIVATE fmt::fmt)

# The shell is a library of its own, so that a program on libcanopy loads no line editor.
file(GLOB shell_sources CONFIGURE_DEPENDS shell/*.cpp)
list(FILTER shell_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(canopy_shell STATIC ${shell_sources})
target_link_libraries(canopy_shell PUBLIC canopy_utils
                      PRIVATE fmt::fmt Boost::program_options PkgConfig::libedit)
set_source_files_properties(shell/program.cpp PROPERTIES
                            COMPILE_DEFINITIONS CANOPY_VERSION="${PROJECT_VERSION}")

add_executable(resource-query shell/main.cpp)
target_link_libraries(resource-query PRIVATE canopy_shell)

add_subdirectory(grug2dot)
add_subdirectory(package)
add_subdirectory(sim)

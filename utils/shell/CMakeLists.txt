pkg_check_modules(libedit REQUIRED IMPORTED_TARGET GLOBAL libedit)

# The shell is a library of its own, so that a program on libcanopy loads no line editor.
canopy_room(shell)
target_link_libraries(canopy_shell PUBLIC canopy_utils
                      PRIVATE fmt::fmt Boost::program_options PkgConfig::libedit)
target_compile_definitions(canopy_shell PRIVATE CANOPY_VERSION="${PROJECT_VERSION}")

add_executable(resource-query main.cpp)
target_link_libraries(resource-query PRIVATE canopy_shell)

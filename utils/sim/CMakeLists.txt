find_package(ZLIB REQUIRED GLOBAL)

# The simulator is a library of its own, so that resource-query loads no zlib.
canopy_room(sim)
target_link_libraries(canopy_sim PUBLIC canopy_utils PRIVATE fmt::fmt ZLIB::ZLIB)

add_executable(resource-sim main.cpp)
target_link_libraries(resource-sim PRIVATE canopy_sim canopy_program fmt::fmt)
target_compile_definitions(resource-sim PRIVATE CANOPY_VERSION="${PROJECT_VERSION}")
install(TARGETS resource-sim)

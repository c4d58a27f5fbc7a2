canopy_room(flux)
target_link_libraries(canopy_flux PUBLIC canopy_graphs canopy_program PRIVATE fmt::fmt)

add_executable(resource-flux main.cpp)
target_link_libraries(resource-flux PRIVATE canopy_flux fmt::fmt)
target_compile_definitions(resource-flux PRIVATE CANOPY_VERSION="${PROJECT_VERSION}")
install(TARGETS resource-flux)

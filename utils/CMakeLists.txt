canopy_room(utils flux shell sim)
target_link_libraries(canopy_utils PUBLIC canopy_graphs canopy_schedule PRIVATE fmt::fmt)

add_subdirectory(shell)
add_subdirectory(flux)
add_subdirectory(grug2dot)
add_subdirectory(package)
add_subdirectory(sim)

canopy_room(utils flux kube program shell sim)
target_link_libraries(canopy_utils PUBLIC canopy_graphs canopy_schedule PRIVATE fmt::fmt)

add_subdirectory(shell)
add_subdirectory(program)
add_subdirectory(flux)
add_subdirectory(grug2dot)
if(CANOPY_KUBE)
  add_subdirectory(kube)
endif()
add_subdirectory(sim)
# It packs the programs that exist by now.
add_subdirectory(package)

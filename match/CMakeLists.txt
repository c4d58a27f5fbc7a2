canopy_room(match schedule)
target_link_libraries(canopy_match PUBLIC canopy_resource PRIVATE fmt::fmt)

add_subdirectory(schedule)
canopy_hot_path(canopy_match)

canopy_room(schedule)
target_link_libraries(canopy_schedule PUBLIC canopy_match PRIVATE fmt::fmt)

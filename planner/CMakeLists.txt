canopy_room(planner)
target_link_libraries(canopy_planner PRIVATE Boost::headers)
canopy_hot_path(canopy_planner)

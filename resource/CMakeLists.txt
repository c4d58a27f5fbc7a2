canopy_room(resource)
target_link_libraries(canopy_resource PUBLIC canopy_planner Boost::headers PRIVATE fmt::fmt yaml-cpp)
canopy_hot_path(canopy_resource)

canopy_room(graphs)
target_link_libraries(canopy_graphs PUBLIC canopy_resource PRIVATE fmt::fmt pugixml::pugixml)
canopy_hot_path(canopy_graphs)

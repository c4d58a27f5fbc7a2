# What the programs that host a scheduler have in common.
canopy_room(program)
target_link_libraries(canopy_program PUBLIC canopy_schedule PRIVATE Boost::program_options)

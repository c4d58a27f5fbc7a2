canopy_pytests(Flux RESOURCE_FLUX resource-flux)
set_tests_properties(Flux.live PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")

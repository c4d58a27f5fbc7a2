# One test for each file, such as Flux.jobs.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "Flux.\\1" name ${file})
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT RESOURCE_FLUX=$<TARGET_FILE:resource-flux>)
endforeach()
set_tests_properties(Flux.live PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")

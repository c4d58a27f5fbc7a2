# One test for each file, such as Kube.gangs. t/kube/live runs them against a real API server.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
list(FILTER files EXCLUDE REGEX test_live)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "Kube.\\1" name ${file})
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT RESOURCE_KUBE=$<TARGET_FILE:resource-kube>)
endforeach()

target_link_libraries(test-utils PRIVATE canopy_shell)
target_compile_definitions(test-utils PRIVATE RESOURCE_QUERY="$<TARGET_FILE:resource-query>")
add_dependencies(test-utils resource-query)

# A sanitized library cannot be loaded by a user's plain program.
if(NOT CANOPY_SANITIZE)
  add_test(NAME Installed.ServesCAndCMakeProjects
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed/check ${PROJECT_BINARY_DIR})
  set_tests_properties(Installed.ServesCAndCMakeProjects PROPERTIES ENVIRONMENT
    "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endif()

# The product has no switch that makes it go wrong, so the test of --verify links a fault into it.
set(subtract _ZN6canopy8Timeline8subtractENS_6WindowESt4spanIKlLm18446744073709551615EE)
add_executable(faulty-query ${PROJECT_SOURCE_DIR}/utils/shell/main.cpp faulty/planners.cpp)
target_link_libraries(faulty-query PRIVATE canopy_shell)
target_link_options(faulty-query PRIVATE
                    LINKER:--no-gc-sections,--wrap=${subtract},--defsym=__wrap_${subtract}=forget_to_release)
set_target_properties(faulty-query PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/t)
add_test(NAME Verify.NamesTheVertexOfAWrongTotalAndEndsWithStatus3
         COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:faulty-query>
                 -DGRAPHS=${PROJECT_SOURCE_DIR}/graphs
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/faulty/check.cmake)

# Runs PROGRAM, which is grug2dot, on a copy of the sample recipe.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/grug2dot-test)
file(REMOVE_RECURSE ${folder})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/../graphs/machines/powered-racks.graphml DESTINATION ${folder})

execute_process(COMMAND ${PROGRAM} -m ${folder}/powered-racks.graphml COMMAND_ERROR_IS_FATAL ANY)
file(READ ${folder}/powered-racks.dot picture)
if(NOT picture MATCHES "^digraph.*multi_scale=4")
  message(FATAL_ERROR "The picture lacks the recipe's attributes:\n${picture}")
endif()

file(CREATE_LINK powered-racks.graphml ${folder}/powered-racks.dot SYMBOLIC)
execute_process(COMMAND ${PROGRAM} ${folder}/powered-racks.graphml ERROR_VARIABLE complaint)
if(NOT complaint MATCHES "would overwrite the input file")
  message(FATAL_ERROR "A picture that is a link to the recipe gives: ${complaint}")
endif()

execute_process(COMMAND ${PROGRAM} ${folder}/absent.graphml
                RESULT_VARIABLE status ERROR_VARIABLE complaint)
if(NOT status EQUAL 1 OR NOT complaint MATCHES "ERROR.*absent.graphml")
  message(FATAL_ERROR "A missing recipe gives status ${status} and: ${complaint}")
endif()

# The C++ interface: the headers that are installed, and the symbols that libcanopy exports.
# t/utils/installed/check compiles each header alone, so none can include one that is not listed.
set(public_headers
    planner/time.hpp planner/timeline.hpp planner/planner.hpp planner/multi_planner.hpp
    resource/error.hpp resource/run_array.hpp resource/graph.hpp resource/tree.hpp
    resource/placement.hpp resource/ledger.hpp resource/text/idset.hpp
    match/jobspec.hpp match/shape.hpp match/policies/node_ranking.hpp
    match/explain/census.hpp match/explain/explanation.hpp
    match/schedule/cluster.hpp match/schedule/trial.hpp match/schedule/scheduler.hpp
    match/schedule/priority/orders.hpp match/schedule/priority/site_rules.hpp
    utils/engine.hpp utils/lookup.hpp utils/sim/simulate.hpp utils/sim/logs/records.hpp)

# Appends to `patterns` the mangled names of the classes and functions that a header declares at
# the start of a line. A mangled name gives its length first, so Graph* misses GraphBuilder.
function(add_symbol_patterns text)
  set(scope 6canopy)
  if(text MATCHES "\nnamespace canopy::sim {")
    set(scope 6canopy3sim)
  endif()
  string(REGEX MATCHALL "\n(class|struct) [A-Za-z]+ [:{]" classes "${text}")
  string(REGEX MATCHALL "\n[A-Za-z[][^\n(;{=]*[ &*][a-z_]+\\(" functions "${text}")
  list(FILTER functions EXCLUDE REGEX "^\n(constexpr|inline) ")
  foreach(declaration IN LISTS classes functions)
    string(REGEX MATCH "([A-Za-z_]+)( [:{]|\\()$" name "${declaration}")
    string(LENGTH ${CMAKE_MATCH_1} length)
    set(name ${scope}${length}${CMAKE_MATCH_1})
    # In turn: functions, constructors and operators; members, but not nested classes, whose names
    # are capitalised; and the type information that `catch` compares.
    foreach(symbol IN ITEMS "${name}[BCDEa-z]*" "${name}[0-9][a-z]*" "${name}[0-9][0-9][a-z]*")
      string(APPEND patterns "    _ZN${symbol}; _ZNK${symbol};\n")
    endforeach()
    string(APPEND patterns "    _ZT[IS]N${name}E;\n")
  endforeach()
  set(patterns "${patterns}" PARENT_SCOPE)
endfunction()

set(staged_headers ${CMAKE_CURRENT_BINARY_DIR}/include)
set(patterns "    reapi_cli_*; match_op_*;\n")
foreach(header IN LISTS public_headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  add_symbol_patterns("${text}")
  # Installed, the headers lie under canopy/, where they must find each other too.
  string(REPLACE "#include \"" "#include \"canopy/" text "${text}")
  file(CONFIGURE OUTPUT ${staged_headers}/canopy/${header} CONTENT "@text@" @ONLY)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${staged_headers}/canopy/${header}
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/canopy/${folder})
endforeach()

set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "{\n  global:\n@patterns@  local: *;\n};" @ONLY)
target_link_options(canopy PRIVATE LINKER:--version-script=${exports})
set_target_properties(canopy PROPERTIES LINK_DEPENDS ${exports})
target_include_directories(canopy INTERFACE $<BUILD_INTERFACE:${staged_headers}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# libcanopy, and all that `cmake --install` lays down.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(rooms planner resource graphs match schedule utils sim)

add_library(canopy SHARED)
foreach(room IN LISTS rooms)
  target_sources(canopy PRIVATE $<TARGET_OBJECTS:canopy_${room}>)
endforeach()
target_link_libraries(canopy PRIVATE canopy_sim)
target_link_options(canopy PRIVATE LINKER:-Bsymbolic-functions)
# Before version 1, each minor release may change the C++ interface.
set_target_properties(canopy PROPERTIES LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The same library for C++ programs. A project in C alone could not meet this requirement.
add_library(canopy_cxx INTERFACE)
target_link_libraries(canopy_cxx INTERFACE canopy)
target_compile_features(canopy_cxx INTERFACE cxx_std_20)
set_target_properties(canopy_cxx PROPERTIES EXPORT_NAME cxx)

install(TARGETS resource-query)
install(TARGETS canopy canopy_cxx EXPORT Canopy)
install(FILES ../capi/reapi_cli.h TYPE INCLUDE)
# Bindings that were written for Fluxion include it by its path there.
install(FILES ../capi/reapi_cli.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/resource/reapi/bindings/c)
configure_file(../capi/reapi_cli.h include/resource/reapi/bindings/c/reapi_cli.h COPYONLY)
include(headers.cmake)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Canopy)
write_basic_package_version_file(CanopyConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Canopy NAMESPACE Canopy:: FILE CanopyConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CanopyConfigVersion.cmake DESTINATION ${package_dir})

# canopy.pc names its folders from where it lies, so the installed tree can be moved.
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(canopy.pc.in canopy.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/canopy.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
foreach(program IN ITEMS resource-query resource-sim resource-flux resource-kube grug2dot)
  if(NOT TARGET ${program})
    continue()
  endif()
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} man/make man/help.awk man/${program}.roff
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man/make $<TARGET_FILE:${program}> ${page}
                     VERBATIM)
  list(APPEND pages ${page})
  install(FILES completion.bash DESTINATION ${completions} RENAME ${program})
endforeach()
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Debian wants the changelog compressed, under this name.
set(changelog ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz)
add_custom_command(OUTPUT ${changelog} DEPENDS ${PROJECT_SOURCE_DIR}/CHANGELOG.md
                   COMMAND gzip -9n < ${PROJECT_SOURCE_DIR}/CHANGELOG.md > ${changelog} VERBATIM)
add_custom_target(manual ALL DEPENDS ${pages} ${changelog})

set(manual ${CMAKE_INSTALL_DATADIR}/doc/canopy)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${changelog} DESTINATION ${manual})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${manual})

set(samples ${CMAKE_INSTALL_DATADIR}/canopy)
install(DIRECTORY ../../graphs/machines ../../graphs/jobspecs ../../graphs/logs
        DESTINATION ${samples})
install(DIRECTORY ../kube/deploy/ DESTINATION ${samples}/kubernetes)
install(DIRECTORY ../sim/samples/ DESTINATION ${samples}/logs)

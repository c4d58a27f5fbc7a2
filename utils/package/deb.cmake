# What `cpack` needs to make the Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME canopy)
set(CPACK_PACKAGE_CONTACT "The Canopy project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "graph-based resource matcher for HPC")
set(CPACK_PACKAGE_DESCRIPTION
"Canopy matches jobs to the racks, nodes, cores and GPUs of a machine, and
books them over time. resource-query is its shell, resource-sim replays job
logs to compare policies, and resource-flux and resource-kube schedule a live
Flux instance and a Kubernetes cluster. The package also holds the libraries
for C, C++ and Python, the manual, and sample machines, jobspecs and logs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The `graph` command runs dot, which no scan of libraries can tell.
set(CPACK_DEBIAN_PACKAGE_DEPENDS graphviz)
if(TARGET canopy_python)
  get_directory_property(minor DIRECTORY python DEFINITION Python_VERSION_MINOR)
  math(EXPR next "${minor} + 1")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3 (>= 3.${minor}), python3 (<< 3.${next})")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS bash-completion)
# CPack can write this file, but would warn that the Python module has no soname.
get_target_property(soversion canopy SOVERSION)
file(WRITE ${PROJECT_BINARY_DIR}/shlibs "libcanopy ${soversion} canopy (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)

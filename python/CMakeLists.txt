# The package canopy, laid out so that PYTHONPATH=build/python finds it.

# Debian's pytest and Dask are installed for the system's Python, whichever is first on the PATH.
if(NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that the module is built for")
endif()
find_package(Python 3.11 REQUIRED GLOBAL COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

set(package ${CMAKE_CURRENT_BINARY_DIR}/canopy)
pybind11_add_module(canopy_python NO_EXTRAS module.cpp engine.cpp nodes.cpp scheduler.cpp
                    simulator.cpp)
canopy_unify(canopy_python)
set_target_properties(canopy_python PROPERTIES OUTPUT_NAME _core
                      LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(canopy_python PRIVATE canopy_sim)
target_link_options(canopy_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(canopy_python PRIVATE CANOPY_VERSION="${PROJECT_VERSION}")

file(GLOB scripts CONFIGURE_DEPENDS canopy/*.py canopy/*.pyi canopy/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  file(CREATE_LINK ${script} ${package}/${name} SYMBOLIC)
endforeach()

set(CANOPY_PYTHON_DIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, under the prefix")
install(TARGETS canopy_python DESTINATION ${CANOPY_PYTHON_DIR}/canopy COMPONENT python)
install(FILES ${scripts} DESTINATION ${CANOPY_PYTHON_DIR}/canopy COMPONENT python)

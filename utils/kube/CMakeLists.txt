find_package(CURL 7.88 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

canopy_room(kube)
target_link_libraries(canopy_kube PUBLIC canopy_program
                      PRIVATE fmt::fmt yaml-cpp CURL::libcurl PkgConfig::httplib)
target_compile_definitions(canopy_kube PUBLIC CANOPY_VERSION="${PROJECT_VERSION}")

add_executable(resource-kube main.cpp)
target_link_libraries(resource-kube PRIVATE canopy_kube fmt::fmt)
install(TARGETS resource-kube)

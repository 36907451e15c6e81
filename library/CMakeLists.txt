# The installed libraries: the install component `library`. Each holds its own copy of what it needs, and exports only
# the classes of include/heptad, so that a caller needs none of heptad's dependencies to compile or link.

function(heptad_add_shared name target)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                                 $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${target} INTERFACE cxx_std_17)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--no-undefined)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # `--target heptad` builds all that is installed.
  add_dependencies(heptad ${target})
endfunction()

# These objects also serve the Python module and the tests.
add_library(heptad_public_solvers OBJECT solvers.cpp)
target_link_libraries(heptad_public_solvers PUBLIC heptad_solvers)
add_library(heptad_public_run OBJECT embedded_run.cpp run.cpp)
target_link_libraries(heptad_public_run PUBLIC heptad_miniapp PRIVATE HDF5::HDF5)
if(SKBUILD)
  return()
endif()

heptad_add_shared(solvers heptad_shared_solvers)
target_link_libraries(heptad_shared_solvers PRIVATE heptad_public_solvers)
set_target_properties(heptad_shared_solvers PROPERTIES OUTPUT_NAME heptad_solvers)

heptad_add_shared(heptad heptad_shared)
target_link_libraries(heptad_shared PRIVATE heptad_public_run INTERFACE heptad_shared_solvers)
set_target_properties(heptad_shared PROPERTIES OUTPUT_NAME heptad)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/heptad)
write_basic_package_version_file(heptadConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS heptad_shared_solvers heptad_shared EXPORT heptad COMPONENT library)
install(EXPORT heptad NAMESPACE heptad:: FILE heptadConfig.cmake DESTINATION ${package_folder} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heptadConfigVersion.cmake DESTINATION ${package_folder} COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/heptad TYPE INCLUDE COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/heptad COMPONENT library)

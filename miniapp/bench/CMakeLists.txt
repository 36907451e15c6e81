heptad_add_folder(heptad_miniapp . KERNELS cube_system measure separable SETUP ALL
  APART cusparse_lines peers EXCEPT hypre quantlib)
target_link_libraries(heptad_miniapp PRIVATE heptad_testing ${CMAKE_DL_LIBS})

set_source_files_properties(peers.cpp TARGET_DIRECTORY heptad_miniapp PROPERTIES
  COMPILE_DEFINITIONS HEPTAD_INSTALLED_PEERS="${HEPTAD_WAY_TO_MODULES}")

# A wheel holds no peers.
if(SKBUILD)
  return()
endif()

find_library(QUANTLIB_LIBRARY QuantLib)
find_path(QUANTLIB_INCLUDE_DIR ql/version.hpp)
if(QUANTLIB_LIBRARY AND QUANTLIB_INCLUDE_DIR)
  add_library(heptad_quantlib MODULE quantlib.cpp)
  target_include_directories(heptad_quantlib PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${QUANTLIB_INCLUDE_DIR})
  # The engines are in the library, so this needs no optimising.
  target_compile_options(heptad_quantlib PRIVATE -O0)
  target_link_libraries(heptad_quantlib PRIVATE ${QUANTLIB_LIBRARY})
  set_target_properties(heptad_quantlib PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS heptad_quantlib DESTINATION ${HEPTAD_MODULES_FOLDER} COMPONENT peers)
endif()

find_library(HYPRE_LIBRARY HYPRE)
find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_package(MPI QUIET COMPONENTS CXX)
if(HYPRE_LIBRARY AND HYPRE_INCLUDE_DIR AND MPI_FOUND)
  add_executable(heptad_hypre hypre.cpp)
  target_include_directories(heptad_hypre PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(heptad_hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_link_libraries(heptad_hypre PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX)
  set_target_properties(heptad_hypre PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS heptad_hypre DESTINATION ${HEPTAD_MODULES_FOLDER} COMPONENT peers)
endif()

# The install component `bundle`: a folder that runs on a node which has none of the libraries.
#   cmake --install build --component bundle --prefix FOLDER

set(programs heptad)
if(HEPTAD_TESTS)
  get_property(test_programs DIRECTORY tests PROPERTY BUILDSYSTEM_TARGETS)
  list(APPEND programs ${test_programs})
endif()

# The older kind of search path, RPATH, also serves the libraries' own dependencies. MPI must match the node's
# mpirun and plug-ins, so the bundle's copy comes last, and only lets one process start where there is none.
set(HEPTAD_BUNDLE_RPATH $ORIGIN/../lib /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} $ORIGIN/../lib/mpi)
set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH ${HEPTAD_BUNDLE_RPATH})
set_property(TARGET ${programs} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)

set(in_bundle COMPONENT bundle EXCLUDE_FROM_ALL)
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin ${in_bundle})

# The node's own C and C++ runtimes must match its loader, and its own CUDA libraries its driver.
install(RUNTIME_DEPENDENCY_SET libraries
  PRE_EXCLUDE_REGEXES
    "^ld-linux"
    "^lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+)\\.so"
    "^lib(cuda|cudart|cusparse|cusolver|cublas|cublasLt|cufft|nvJitLink)\\.so"
  LIBRARY DESTINATION lib ${in_bundle})

# A library that keeps a search path of its own, as Open MPI's do, would ignore the program's.
install(CODE [[
  set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib)
  file(GLOB libraries ${folder}/*.so*)
  foreach(library IN LISTS libraries)
    if(NOT IS_SYMLINK ${library})
      file(RPATH_REMOVE FILE ${library})
    endif()
  endforeach()

  file(GLOB of_mpi RELATIVE ${folder} ${folder}/libmpi* ${folder}/libopen-* ${folder}/libhwloc* ${folder}/libevent*)
  file(MAKE_DIRECTORY ${folder}/mpi)
  foreach(library IN LISTS of_mpi)
    file(RENAME ${folder}/${library} ${folder}/mpi/${library})
  endforeach()
]] ${in_bundle})

set(cuda_licences "")
if(HEPTAD_HAS_CUDA)
  file(GLOB cuda_licences ${CUDAToolkit_BIN_DIR}/../EULA.txt)
endif()
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND \"${PROJECT_SOURCE_DIR}/cmake/pack-licences\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" ${cuda_licences})"
  ${in_bundle})

install(DIRECTORY cases docs DESTINATION . OPTIONAL ${in_bundle})
install(DIRECTORY tests/faults tests/format_1 tests/format_2 tests/format_3 tests/format_4 tests/format_5 tests/format_6
  tests/format_7 DESTINATION tests ${in_bundle})
install(FILES LICENSE README.md CHANGELOG.md ${PROJECT_BINARY_DIR}/copyright DESTINATION . OPTIONAL ${in_bundle})
install(PROGRAMS cmake/run-tests DESTINATION . ${in_bundle})

# The install component `bundle`: a folder that runs on a node which has none of the libraries.
#   cmake --install build --component bundle --prefix FOLDER

set(programs heptad)
if(HEPTAD_TESTS)
  get_property(test_programs DIRECTORY tests PROPERTY BUILDSYSTEM_TARGETS)
  list(APPEND programs ${test_programs})
endif()

# The older kind of search path, RPATH, also serves the libraries' own dependencies.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_property(TARGET ${programs} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)

set(in_bundle COMPONENT bundle EXCLUDE_FROM_ALL)
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin ${in_bundle})

# The node's own C and C++ runtimes must match its loader, and its own CUDA libraries its driver.
install(RUNTIME_DEPENDENCY_SET libraries
  PRE_EXCLUDE_REGEXES
    "^ld-linux"
    "^lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+)\\.so"
    "^lib(cuda|cudart|cusparse|cublas|cublasLt|cufft|nvJitLink)\\.so"
  LIBRARY DESTINATION lib ${in_bundle})

install(DIRECTORY cases docs DESTINATION . OPTIONAL ${in_bundle})
install(DIRECTORY tests/format_1 DESTINATION tests ${in_bundle})
install(FILES LICENSE README.md DESTINATION . OPTIONAL ${in_bundle})
install(PROGRAMS cmake/run-tests DESTINATION . ${in_bundle})

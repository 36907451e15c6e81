find_package(GTest REQUIRED)
include(GoogleTest)

# One test program per folder, from every source in it.
foreach(folder solvers discretization postprocess miniapp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE heptad_${folder} GTest::gmock GTest::gtest_main)
  # The tests' own code is not worth the optimiser's time.
  target_compile_options(${folder}_tests PRIVATE -O1)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

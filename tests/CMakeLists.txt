include(GoogleTest)

# Tests read the output back with the libraries that users would.
find_package(VTK 9 REQUIRED COMPONENTS CommonCore CommonDataModel IOCore IOXML IOXMLParser)
set(postprocess_readers VTK::IOXML VTK::IOCore VTK::IOXMLParser HDF5::HDF5 PNG::PNG nlohmann_json::nlohmann_json)
set(solvers_readers heptad_testing)
set(miniapp_readers Eigen3::Eigen VTK::IOXML HDF5::HDF5 heptad_tiff nlohmann_json::nlohmann_json)

# One test program per folder, from every source in it. Each runs from a folder that holds cases/, docs/,
# tests/faults/ and the samples of each format.
foreach(folder solvers discretization postprocess miniapp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests
    PRIVATE heptad_${folder} ${${folder}_readers} GTest::gmock GTest::gtest_main)
  # The tests' own code is not worth the optimiser's time.
  target_compile_options(${folder}_tests PRIVATE -Og)
  heptad_precompile(${folder}_tests gmock/gmock.h random)
  set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ${HEPTAD_UNITY} UNITY_BUILD_BATCH_SIZE 8)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# GCC 12 warns falsely within Eigen's AVX-512 code.
target_compile_definitions(miniapp_tests PRIVATE EIGEN_DONT_VECTORIZE)

# Some tests kill the program itself.
add_dependencies(miniapp_tests heptad)

add_test(NAME Bundle.RunsOnANodeWithNoLibraries COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test ${PROJECT_BINARY_DIR})
set_tests_properties(Bundle.RunsOnANodeWithNoLibraries PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME Library.ServesTheExamplesOnceInstalled COMMAND tests/library_test ${PROJECT_BINARY_DIR}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(HEPTAD_PYTHON)
  file(GLOB modules CONFIGURE_DEPENDS python/test_*.py)
  foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    string(REPLACE test_ Python. name ${name})
    string(REPLACE ranks Ranks name ${name})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${module})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()

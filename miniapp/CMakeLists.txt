add_library(heptad_miniapp STATIC command_line.cpp)
foreach(folder input driver cli commands price)
  heptad_add_folder(heptad_miniapp ${folder} SETUP ALL EXCEPT tiff_without_jbig)
endforeach()
# yaml-cpp's target has a namespace from version 0.8 on.
target_link_libraries(heptad_miniapp
  PUBLIC heptad_postprocess
  PRIVATE assimp::assimp CLI11::CLI11 EXPAT::EXPAT HDF5::HDF5 heptad_tiff nlohmann_json::nlohmann_json
          $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
add_subdirectory(bench)

# Parsing a command line is not worth the optimiser's time.
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS HEPTAD_VERSION="${PROJECT_VERSION}")

add_executable(heptad main.cpp)
target_link_libraries(heptad PRIVATE heptad_miniapp HDF5::HDF5)
foreach(module heptad_fftw heptad_quantlib heptad_hypre)
  if(TARGET ${module})
    add_dependencies(heptad ${module})
  endif()
endforeach()
set_target_properties(heptad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

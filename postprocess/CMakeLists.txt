# Without a list of components, VTK's package asks for Qt.
find_package(VTK 9 REQUIRED COMPONENTS CommonCore CommonDataModel IOXML)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)

add_library(heptad_postprocess STATIC
  chart.cpp
  escape.cpp
  files.cpp
  frame_writer.cpp
  hdf5_series.cpp
  output_folder.cpp
  readings.cpp
  run_output.cpp
  summary.cpp
  vtk_series.cpp)
heptad_kernel_sources(heptad_postprocess heat_results.cpp probe.cpp)
target_link_libraries(heptad_postprocess
  PUBLIC heptad_discretization Threads::Threads
  PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOXML HDF5::HDF5 nlohmann_json::nlohmann_json)

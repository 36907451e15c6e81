add_library(heptad_postprocess STATIC)
heptad_add_folder(heptad_postprocess files)
heptad_add_folder(heptad_postprocess output)
foreach(folder diagnostics graphics report)
  heptad_add_folder(heptad_postprocess ${folder} SETUP ALL)
endforeach()
target_include_directories(heptad_postprocess SYSTEM PUBLIC ${SEGYIO_INCLUDE_DIR})
target_link_libraries(heptad_postprocess
  PUBLIC heptad_discretization Threads::Threads ${SEGYIO_LIBRARY}
  PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOCore VTK::IOXML HDF5::HDF5 PNG::PNG ZLIB::ZLIB
          nlohmann_json::nlohmann_json)

# The target heptad_tiff: libtiff. Programs get it without the GPL codec that Debian's build links; see tiff_without_jbig.cpp.

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(libtiff QUIET libtiff-4)
endif()
cmake_path(GET TIFF_LIBRARY_RELEASE PARENT_PATH tiff_folder)

add_library(heptad_tiff INTERFACE)
if(jbig IN_LIST libtiff_STATIC_LIBRARIES AND EXISTS ${tiff_folder}/libtiff.a)
  add_library(heptad_static_tiff STATIC miniapp/input/tiff_without_jbig.cpp)
  list(REMOVE_ITEM libtiff_STATIC_LIBRARIES tiff jbig)
  target_link_libraries(heptad_static_tiff PUBLIC ${tiff_folder}/libtiff.a ${libtiff_STATIC_LIBRARIES})
  # Nothing asks for the symbol before libtiff does, by when the linker has passed this library.
  target_link_options(heptad_static_tiff INTERFACE LINKER:--undefined=TIFFInitJBIG)
  target_include_directories(heptad_tiff SYSTEM INTERFACE ${TIFF_INCLUDE_DIRS})
  target_link_libraries(heptad_tiff INTERFACE $<IF:${HEPTAD_IS_PROGRAM},heptad_static_tiff,TIFF::TIFF>)
else()
  target_link_libraries(heptad_tiff INTERFACE TIFF::TIFF)
endif()

target_sources(heptad_miniapp PRIVATE
  adi.cpp contender.cpp generated.cpp ilu.cpp methods.cpp report.cpp sizes.cpp spmv.cpp triangles.cpp)

# A source is marked as CUDA only for the targets of its own folder.
add_library(heptad_measure STATIC)
heptad_kernel_sources(heptad_measure measure.cpp)
target_link_libraries(heptad_measure PUBLIC heptad_solvers)
target_link_libraries(heptad_miniapp PRIVATE heptad_measure)

if(HEPTAD_HAS_CUDA)
  target_sources(heptad_measure PRIVATE cusparse_lines.cpp)
endif()

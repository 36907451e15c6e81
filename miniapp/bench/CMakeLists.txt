target_sources(heptad_miniapp PRIVATE
  adi.cpp contender.cpp generated.cpp ilu.cpp line_tables.cpp lines.cpp methods.cpp report.cpp sizes.cpp spmv.cpp
  triangles.cpp wave.cpp)

# What the tests use too. A source is marked as CUDA only for the targets of its own folder.
find_package(LAPACK REQUIRED)
add_library(heptad_measure STATIC cusparse_lines.cpp lapack.cpp)
heptad_kernel_sources(heptad_measure measure.cpp random_lines.cpp)
target_link_libraries(heptad_measure PUBLIC heptad_solvers PRIVATE LAPACK::LAPACK)
target_link_libraries(heptad_miniapp PRIVATE heptad_measure)

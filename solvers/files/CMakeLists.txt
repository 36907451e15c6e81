find_package(ZLIB REQUIRED)

target_sources(heptad_solvers PRIVATE
  assembly.cpp dimacs.cpp edge_list.cpp file_text.cpp fortran.cpp harwell_boeing.cpp lines.cpp
  matrix_file.cpp matrix_market.cpp metis.cpp stored_matrix.cpp writers.cpp)
target_link_libraries(heptad_solvers PRIVATE ZLIB::ZLIB)

add_library(heptad_solvers STATIC runtime/context.cpp runtime/timers.cpp krylov/stencil_solver.cpp ilu/tiling.cpp)
heptad_kernel_sources(heptad_solvers
  runtime/ghosts.cpp matrix/stencil.cpp krylov/cg.cpp krylov/jacobi.cpp krylov/plain_cg.cpp
  ilu/eisenstat_cg.cpp ilu/ilu0.cpp lines/cyclic_reduction.cpp lines/line_solver.cpp)
target_include_directories(heptad_solvers PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(heptad_solvers PUBLIC fmt::fmt OpenMP::OpenMP_CXX)

if(HEPTAD_HAS_CUDA)
  target_sources(heptad_solvers PRIVATE runtime/device_cuda.cpp)
  target_compile_definitions(heptad_solvers PUBLIC HEPTAD_CUDA)
  target_link_libraries(heptad_solvers PUBLIC CUDA::cudart_static)
else()
  target_sources(heptad_solvers PRIVATE runtime/device_absent.cpp)
endif()

add_subdirectory(files)

add_library(heptad_bench STATIC adi.cpp ilu.cpp)
heptad_kernel_sources(heptad_bench measure.cpp)
target_link_libraries(heptad_bench PUBLIC heptad_discretization)

if(HEPTAD_HAS_CUDA)
  target_sources(heptad_bench PRIVATE cusparse_ilu.cpp cusparse_lines.cpp)
  target_link_libraries(heptad_bench PRIVATE CUDA::cusparse CUDA::cublas)
endif()

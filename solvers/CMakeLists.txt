add_library(heptad_solvers STATIC)
target_include_directories(heptad_solvers PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(heptad_solvers SYSTEM PRIVATE ${CSV_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
target_link_libraries(heptad_solvers PUBLIC fmt::fmt heptad_openmp
  PRIVATE Eigen3::Eigen LAPACK::LAPACK ZLIB::ZLIB ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
target_sources(heptad_solvers INTERFACE $<${HEPTAD_IS_PROGRAM}:${CMAKE_CURRENT_SOURCE_DIR}/runtime/spinning.cpp>)

if(HEPTAD_HAS_CUDA)
  heptad_add_folder(heptad_solvers runtime KERNELS device_cuda halo sorter EXCEPT device_absent spinning)
  heptad_add_folder(heptad_solvers cuda_libs KERNELS cusparse_factor gpu_algebra APART libraries EXCEPT absent)
  set_source_files_properties(cuda_libs/libraries.cpp PROPERTIES
    COMPILE_DEFINITIONS HEPTAD_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  target_compile_definitions(heptad_solvers PUBLIC HEPTAD_CUDA)
  target_link_libraries(heptad_solvers PUBLIC CUDA::cudart_static)
else()
  heptad_add_folder(heptad_solvers runtime KERNELS halo sorter EXCEPT device_cuda spinning)
  target_sources(heptad_solvers PRIVATE cuda_libs/absent.cpp)
endif()

if(HEPTAD_HAS_MPI)
  heptad_add_folder(heptad_solvers parallel EXCEPT network_absent)
  target_link_libraries(heptad_solvers PRIVATE MPI::MPI_CXX)
else()
  heptad_add_folder(heptad_solvers parallel EXCEPT network_mpi)
endif()

heptad_add_folder(heptad_solvers base BATCH structured)
heptad_add_folder(heptad_solvers blocks KERNELS block_reduction compressed_blocks eigenvalues endless_reduction small_systems sparse_rows
  APART host_algebra)
heptad_add_folder(heptad_solvers fft BATCH structured KERNELS circulant APART cpu_transform kiss_fft EXCEPT fftw_module)
heptad_add_folder(heptad_solvers graph KERNELS components distances greedy pagerank search storage totals triangles visit)
heptad_add_folder(heptad_solvers ilu BATCH structured KERNELS eisenstat_cg ilu0)
heptad_add_folder(heptad_solvers io)
heptad_add_folder(heptad_solvers krylov BATCH structured KERNELS ALL)
heptad_add_folder(heptad_solvers lines
  KERNELS any_lines banded block_tridiagonal distributed_lines line_solver reduced_system tridiagonal
  APART any_lines banded block_tridiagonal reduced_system)
heptad_add_folder(heptad_solvers matrix BATCH structured KERNELS grid_matrix stencil stencil_csr)
heptad_add_folder(heptad_solvers multigrid KERNELS cycle distributed gaps hierarchy inclusions line_smoother multigrid)
heptad_add_folder(heptad_solvers separable KERNELS compact dense direct_solver mode_lines mode_transform pscr separation
  APART mode_lines)
heptad_add_folder(heptad_solvers sparse BATCH general
  KERNELS csr_checks csr_ilu incomplete_factor levels line_preconditioner sparse_operator substitution APART cholesky)
heptad_add_folder(heptad_solvers spmv BATCH general KERNELS blocked coo csr_product sliced stencil_product)
heptad_add_folder(heptad_solvers stencil BATCH structured KERNELS choice earlier_solutions)

set_source_files_properties(fft/kiss_fft.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>
  COMPILE_DEFINITIONS EIGEN_MPL2_ONLY
  SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(sparse/cholesky.cpp PROPERTIES
  COMPILE_DEFINITIONS "EIGEN_MPL2_ONLY;EIGEN_DONT_VECTORIZE"
  SKIP_PRECOMPILE_HEADERS ON)
# Other sources use Eigen without vectors, so this one's templates need other names. GCC 12 warns falsely within them.
set_source_files_properties(blocks/host_algebra.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range;-Wno-maybe-uninitialized>"
  COMPILE_DEFINITIONS "EIGEN_MPL2_ONLY;Eigen=VectorisedEigen"
  SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(fft/cpu_transform.cpp PROPERTIES
  COMPILE_DEFINITIONS HEPTAD_INSTALLED_MODULES="${HEPTAD_WAY_TO_MODULES}")

# No bundle or package takes the component `local`; fftw_module.cpp says why.
find_path(FFTW_INCLUDE_DIR fftw3.h)
find_library(FFTW_LIBRARY fftw3)
if(FFTW_INCLUDE_DIR AND FFTW_LIBRARY)
  add_library(heptad_fftw MODULE fft/fftw_module.cpp)
  target_include_directories(heptad_fftw PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${FFTW_INCLUDE_DIR})
  target_link_libraries(heptad_fftw PRIVATE ${FFTW_LIBRARY} heptad_openmp)
  set_target_properties(heptad_fftw PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS heptad_fftw DESTINATION ${HEPTAD_MODULES_FOLDER} COMPONENT local)
endif()

# Random problems and plain references, for the tests and the benchmarks.
add_library(heptad_testing STATIC)
heptad_add_folder(heptad_testing testing KERNELS random_lines)
target_link_libraries(heptad_testing PUBLIC heptad_solvers PRIVATE LAPACK::LAPACK)

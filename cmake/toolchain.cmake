# Languages and flags.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects make the program, the shared libraries and the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(${CMAKE_CURRENT_LIST_DIR}/gpus.cmake)

set(HEPTAD_HAS_CUDA OFF)
set(HEPTAD_DEVICES "the CPU only")
if(HEPTAD_CUDA)
  heptad_why_no_cuda(obstacle)
  if(obstacle)
    string(APPEND HEPTAD_DEVICES " (${obstacle})")
    # So that a toolkit which is installed later is found.
    unset(CMAKE_CUDA_COMPILER CACHE)
  else()
    set(HEPTAD_HAS_CUDA ON)
  endif()
endif()

if(HEPTAD_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    heptad_default_architectures(architectures)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures")
  endif()
  enable_language(CUDA)
  set(HEPTAD_DEVICES "the CPU and the GPU architectures ${CMAKE_CUDA_ARCHITECTURES}")
  # CMake learnt nvcc's flag for C++20 only in 3.25.2.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  find_package(CUDAToolkit 12.4 REQUIRED)
endif()

# At -O2 the loops over axes inside kernels are not unrolled, and the row loops around them stay scalar.
set(host_flags -Wall -Wextra -fno-trapping-math -fno-math-errno -fno-semantic-interposition
  $<$<NOT:$<CONFIG:Debug>>:-O3>)
if(HEPTAD_CPU)
  list(APPEND host_flags -march=${HEPTAD_CPU})
endif()
foreach(flag IN LISTS host_flags)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:${flag}>)
  add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${flag}>>:-Xcompiler=${flag}>)
endforeach()

# CMake's OpenMP target does not reach CUDA sources. As errors, nvcc's warnings catch host-only calls in kernels.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp;--expt-relaxed-constexpr;--Werror=all-warnings>")
# Profilers show the source of kernels only with line information, which slows the build.
add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CONFIG:Debug,RelWithDebInfo>>:-lineinfo>)

# The static archives of the system cannot go into shared libraries, so only programs link them.
set(HEPTAD_IS_PROGRAM $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)

# GCC's OpenMP runtime reads its settings as it loads. Linked statically, it loads after spinning.cpp has set one.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(heptad_openmp INTERFACE)
find_library(HEPTAD_STATIC_OPENMP libgomp.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND HEPTAD_STATIC_OPENMP)
  target_compile_options(heptad_openmp INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp>)
  target_link_libraries(heptad_openmp INTERFACE $<IF:${HEPTAD_IS_PROGRAM},${HEPTAD_STATIC_OPENMP},gomp> pthread)
else()
  target_link_libraries(heptad_openmp INTERFACE OpenMP::OpenMP_CXX)
endif()

# Under nvcc, fmt 9 turns constexpr off for half of itself, and the other half then fails to compile as C++20.
add_compile_definitions($<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)

find_program(HEPTAD_CCACHE ccache)
foreach(language CXX CUDA)
  if(HEPTAD_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER ${HEPTAD_CCACHE})
  endif()
endforeach()

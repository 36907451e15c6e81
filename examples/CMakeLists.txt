# Programs that use an installed heptad:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(heptad_examples LANGUAGES CXX)

find_package(heptad 0.2 REQUIRED)

add_executable(cooling_rod cooling_rod.cpp)
target_link_libraries(cooling_rod PRIVATE heptad::heptad)

find_package(CUDAToolkit 12.4)
if(CUDAToolkit_FOUND)
  add_executable(replace_cusparse replace_cusparse.cpp)
  target_link_libraries(replace_cusparse PRIVATE heptad::solvers CUDA::cudart CUDA::cusparse CUDA::cublas)
endif()

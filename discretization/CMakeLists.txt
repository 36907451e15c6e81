add_library(heptad_discretization STATIC formula.cpp formula_tokens.cpp grid.cpp spelling.cpp)
target_link_libraries(heptad_discretization PUBLIC heptad_solvers)
# Under nvcc, fmt 9 turns constexpr off for half of itself, and the other half then fails to compile as C++20.
target_compile_definitions(heptad_discretization PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
heptad_kernel_sources(heptad_discretization
  parts.cpp heat/body.cpp heat/douglas.cpp heat/heat_model.cpp heat/medium.cpp heat/regions.cpp heat/sources.cpp
  heat/stepper.cpp heat/unsplit.cpp heat/walls.cpp)

add_library(heptad_discretization STATIC formula.cpp formula_tokens.cpp grid.cpp spelling.cpp)
target_link_libraries(heptad_discretization PUBLIC heptad_solvers)

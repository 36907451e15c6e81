target_sources(heptad_discretization PRIVATE clusters.cpp scan_model.cpp)
heptad_kernel_sources(heptad_discretization medium.cpp system.cpp)

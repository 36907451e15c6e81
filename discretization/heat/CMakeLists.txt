target_sources(heptad_discretization PRIVATE
  advice.cpp douglas.cpp regions.cpp switches.cpp uniform_medium.cpp)
heptad_kernel_sources(heptad_discretization
  body.cpp heat_model.cpp medium.cpp sources.cpp sweeps.cpp unsplit.cpp walls.cpp)

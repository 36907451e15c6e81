target_sources(heptad_discretization PRIVATE flow_model.cpp forcing.cpp pace.cpp room.cpp)
heptad_kernel_sources(heptad_discretization
  implicit.cpp projection.cpp sampling.cpp state.cpp survey.cpp transport.cpp walls.cpp)

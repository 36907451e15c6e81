target_sources(heptad_discretization PRIVATE
  plan.cpp wavelet.cpp)
heptad_kernel_sources(heptad_discretization
  footprint.cpp layers.cpp leapfrog.cpp medium.cpp sources.cpp stepper.cpp strang.cpp survey.cpp sweep.cpp
  wave_model.cpp)

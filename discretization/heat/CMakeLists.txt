target_sources(heptad_discretization PRIVATE
  advice.cpp cut_off.cpp diffusion_model.cpp douglas.cpp heat_model.cpp plan.cpp regions.cpp splitting.cpp
  switches.cpp uniform_medium.cpp)
heptad_kernel_sources(heptad_discretization
  body.cpp flows.cpp medium.cpp reactions.cpp sources.cpp staged.cpp step_errors.cpp sweeps.cpp unsplit.cpp walls.cpp)

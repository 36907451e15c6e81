add_library(heptad_discretization STATIC formula.cpp formula_tokens.cpp grid.cpp spelling.cpp
  heat/advice.cpp heat/douglas.cpp heat/regions.cpp heat/switches.cpp heat/uniform_medium.cpp
  options/batches.cpp options/calendar.cpp options/certain.cpp options/job.cpp options/jump_lattice.cpp
  options/legs.cpp options/mesh.cpp options/operator.cpp options/option_model.cpp options/payoff.cpp
  options/pricer.cpp options/rates.cpp options/reach.cpp options/refinement.cpp options/validation.cpp
  wave/plan.cpp wave/wavelet.cpp)
target_link_libraries(heptad_discretization PUBLIC heptad_solvers)
heptad_kernel_sources(heptad_discretization
  parts.cpp heat/body.cpp heat/heat_model.cpp heat/medium.cpp heat/sources.cpp heat/sweeps.cpp heat/unsplit.cpp
  heat/walls.cpp
  options/adi.cpp options/jumps.cpp options/readout.cpp options/state.cpp options/sweeps.cpp
  options/upwinded_sweeps.cpp
  wave/footprint.cpp wave/layers.cpp wave/leapfrog.cpp wave/medium.cpp wave/sources.cpp wave/stepper.cpp
  wave/strang.cpp wave/survey.cpp wave/sweep.cpp wave/wave_model.cpp)

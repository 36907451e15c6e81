heptad_add_folder(heptad_discretization .
  KERNELS adi jumps operator readout state upwinded_sweeps
  SETUP input market_input
  APART upwinded_sweeps)

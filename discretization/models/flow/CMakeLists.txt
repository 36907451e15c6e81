heptad_add_folder(heptad_discretization .
  KERNELS conjugate flow_stats forces implicit ports projection quantities sampling state thermal_layers
    transport turbulence walls
  SETUP input keys model stability steady_state)

heptad_add_folder(heptad_discretization .
  KERNELS conjugate flow_stats forces implicit ports projection quantities sampling state transport turbulence walls
  SETUP input model stability steady_state)

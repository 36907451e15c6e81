heptad_add_folder(heptad_discretization .
  KERNELS attenuation composition initial_spectrum interfaces interpolation layers leapfrog medium model obstacles
          quantities sources statistics strang wall_fit
  SETUP acquisition input keys
  APART leapfrog)

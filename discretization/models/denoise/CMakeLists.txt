heptad_add_folder(heptad_discretization . KERNELS iteration SETUP input model)

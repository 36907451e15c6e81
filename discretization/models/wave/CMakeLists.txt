heptad_add_folder(heptad_discretization . SETUP ALL)

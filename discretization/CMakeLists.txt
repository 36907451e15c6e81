add_library(heptad_discretization STATIC)
target_link_libraries(heptad_discretization PUBLIC heptad_solvers)

heptad_add_folder(heptad_discretization mesh BATCH shared)
heptad_add_folder(heptad_discretization formula BATCH shared)
heptad_add_folder(heptad_discretization geometry BATCH shared KERNELS body cell_set clusters pieces region_cells shape
  SETUP patch resolution APART pieces)
heptad_add_folder(heptad_discretization schema SETUP ALL APART keys)
heptad_add_folder(heptad_discretization time BATCH shared)
heptad_add_folder(heptad_discretization model BATCH shared KERNELS host_quantities SETUP result_keys)
heptad_add_folder(heptad_discretization acoustics
  KERNELS attenuation composition initial_spectrum interfaces interpolation layers leapfrog medium model obstacles
          quantities sources statistics strang wall_fit
  SETUP acquisition input keys
  APART leapfrog)
heptad_add_folder(heptad_discretization conduction
  KERNELS adi_stepper boundary_conditions compact_stepper coupled_adi coupled_system diagnosis error_estimate flows implicit_stepper
          load_neighbourhood materials nonlinear_solver nonlinear_sources part_temperatures probe quantities reactions
          separable_means skipped_loads source_peaks sources state steady_newton sweeps
  SETUP fused_adi_stepper input model narrow_sources nonlinear_input patch_edges plan probe_fit species_model splitting
        uniform_materials
  APART sweeps)

# A Type holds vectors of incomplete types, to which clang allows no default initialiser.
set_property(SOURCE schema/keys.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-missing-field-initializers)

heptad_add_folder(heptad_discretization models SETUP ALL)
file(GLOB models CONFIGURE_DEPENDS models/*/CMakeLists.txt)
foreach(model IN LISTS models)
  cmake_path(GET model PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The Python package. It is laid out whole in this build folder, from which the tests import it. A wheel takes the
# install component `python`.

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/heptad)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(_core PRIVATE heptad_public_solvers heptad_public_run)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE HEPTAD_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

list(JOIN HEPTAD_SYSTEM_PACKAGES " " packages)
file(CONFIGURE OUTPUT ${package}/system_packages.txt CONTENT "${packages}\n")

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py heptad/*.py heptad/*.pyi)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/heptad ${package}/bin/heptad SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/cases ${package}/cases SYMBOLIC)

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION heptad ${in_wheel})
install(TARGETS heptad DESTINATION heptad/bin ${in_wheel})
if(TARGET heptad_fftw)
  install(TARGETS heptad_fftw DESTINATION heptad ${in_wheel})
endif()
install(FILES ${package}/system_packages.txt DESTINATION heptad ${in_wheel})
install(FILES _heptad_system.py DESTINATION . ${in_wheel})
install(DIRECTORY heptad DESTINATION . ${in_wheel} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/cases DESTINATION heptad ${in_wheel} PATTERN out EXCLUDE)

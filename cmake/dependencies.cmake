# Finds the libraries, and names all that are missing at once, with the packages of Debian and Ubuntu that hold them.

set(HEPTAD_SYSTEM_PACKAGES "")
set(missing_names "")
set(missing_packages "")

# Takes a library's name and package, and then the variables that must be true.
macro(heptad_need name package)
  list(APPEND HEPTAD_SYSTEM_PACKAGES ${package})
  foreach(found ${ARGN})
    if(NOT ${found} AND NOT ${package} IN_LIST missing_packages)
      list(APPEND missing_names ${name})
      list(APPEND missing_packages ${package})
    endif()
  endforeach()
endmacro()

# Any further arguments go to find_package.
macro(heptad_find name package)
  find_package(${name} ${ARGN} QUIET)
  heptad_need(${name} ${package} ${name}_FOUND)
endmacro()

# Ranks need both MPI and an HDF5 that was built with it.
set(MPI_CXX_SKIP_MPICXX ON)
if(HEPTAD_MPI)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
set(HDF5_PREFER_PARALLEL ${MPI_CXX_FOUND})
heptad_find(HDF5 libhdf5-dev COMPONENTS C)
# HDF5 2 has another name for the flag.
if(HDF5_PROVIDES_PARALLEL)
  set(HDF5_IS_PARALLEL ON)
endif()
if(HDF5_IS_PARALLEL)
  list(APPEND HEPTAD_SYSTEM_PACKAGES libhdf5-openmpi-dev)
  heptad_find(MPI libopenmpi-dev COMPONENTS CXX)
  set_property(TARGET HDF5::HDF5 APPEND PROPERTY INTERFACE_LINK_LIBRARIES MPI::MPI_CXX)
endif()
if(HEPTAD_MPI AND HDF5_IS_PARALLEL)
  set(HEPTAD_HAS_MPI ON)
elseif(HEPTAD_MPI)
  message(STATUS "No MPI with parallel HDF5 found: building for one process")
endif()

heptad_find(assimp libassimp-dev)
heptad_find(CLI11 libcli11-dev 2)
heptad_find(Eigen3 libeigen3-dev NO_MODULE)
heptad_find(EXPAT libexpat1-dev)
heptad_find(fmt libfmt-dev)
heptad_find(LAPACK liblapack-dev)
heptad_find(nlohmann_json nlohmann-json3-dev 3)
heptad_find(PNG libpng-dev)
heptad_find(TIFF libtiff-dev)
heptad_find(yaml-cpp libyaml-cpp-dev)
heptad_find(ZLIB zlib1g-dev)
find_package(Threads REQUIRED)

# These have no CMake package, or a target whose name differs between versions.
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
heptad_need(libcsv libcsv-dev CSV_INCLUDE_DIR CSV_LIBRARY)
find_path(SEGYIO_INCLUDE_DIR segyio/segy.h)
find_library(SEGYIO_LIBRARY segyio)
heptad_need(segyio libsegyio-dev SEGYIO_INCLUDE_DIR SEGYIO_LIBRARY)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)
heptad_need(utfcpp libutfcpp-dev UTFCPP_INCLUDE_DIR)

if(HEPTAD_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  heptad_need("Python's headers" python3-dev Python_FOUND)
  list(REMOVE_ITEM HEPTAD_SYSTEM_PACKAGES python3-dev)
endif()

# Without a list of components, VTK's package asks for Qt.
heptad_find(VTK libvtk9-dev 9 COMPONENTS CommonCore CommonDataModel IOCore IOXML)

if(missing_packages)
  list(JOIN missing_names ", " names)
  list(JOIN missing_packages " " packages)
  message(FATAL_ERROR "heptad needs libraries that were not found: ${names}. On Debian or Ubuntu, install them with\n"
                      " sudo apt-get install ${packages}")
endif()

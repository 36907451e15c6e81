# What nvcc can compile, and which GPUs a build is for.

# Its major version, or 0 where there is none.
function(heptad_nvcc_release result)
  set(${result} 0 PARENT_SCOPE)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE text ERROR_QUIET)
  if(text MATCHES "release ([0-9]+)")
    set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
  endif()
endfunction()

# The machine's compute capabilities, such as 90. None where the driver is absent or does not answer.
function(heptad_gpus_present result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE text RESULT_VARIABLE status ERROR_QUIET TIMEOUT 30)
  set(gpus "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[^\r\n]+" gpus "${text}")
    list(FILTER gpus INCLUDE REGEX "^[0-9]+\\.[0-9]$")
    list(TRANSFORM gpus REPLACE "\\." "")
    list(REMOVE_DUPLICATES gpus)
  endif()
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()

# Code and PTX for the GPU itself. For one that is newer than nvcc, the newest PTX that its driver can compile.
# Nothing for one that is too old for nvcc or for the kernels.
function(heptad_architecture_for gpu result)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE text ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${text}")
  list(SORT known COMPARE NATURAL)
  set(${result} "" PARENT_SCOPE)
  foreach(architecture IN LISTS known)
    if(architecture LESS 75)
      continue()
    elseif(architecture EQUAL gpu)
      set(${result} ${architecture} PARENT_SCOPE)
    elseif(architecture LESS gpu)
      set(${result} ${architecture}-virtual PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# A build for this machine's processor is for its GPUs too. Any other is meant to be carried elsewhere.
function(heptad_default_architectures result)
  set(gpus "")
  if(HEPTAD_CPU STREQUAL native)
    heptad_gpus_present(gpus)
  endif()
  set(chosen "")
  foreach(gpu IN LISTS gpus)
    heptad_architecture_for(${gpu} architecture)
    if(NOT architecture)
      message(WARNING "This build will not run on the GPU of architecture ${gpu}, which is too old for heptad or "
                      "for this nvcc. Use --backend cpu, or configure with -DHEPTAD_CUDA=OFF.")
    endif()
    list(APPEND chosen ${architecture})
  endforeach()
  if(NOT chosen)
    set(chosen 75-virtual 80-real 90)
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

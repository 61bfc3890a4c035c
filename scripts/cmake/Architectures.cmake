# What a toolkit can build for, oldest first.
function(gemmsweep_known_architectures result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(REMOVE_DUPLICATES known)
  list(SORT known COMPARE NATURAL)
  set(${result} ${known} PARENT_SCOPE)
endfunction()

# Machine code for each one from Volta on, and the newest's PTX for cards to come. CMake's own `all`
# begins before Volta.
function(gemmsweep_package_architectures result nvcc)
  gemmsweep_known_architectures(chosen ${nvcc})
  list(FILTER chosen EXCLUDE REGEX "^[1-6][0-9]$")
  list(POP_BACK chosen newest)
  list(TRANSFORM chosen APPEND -real)
  set(${result} ${chosen} ${newest} PARENT_SCOPE)
endfunction()

# The GPUs at hand; without one, Ampere, whose PTX runs on every later card too. CMake's own
# `native` fails without a GPU, and explains nothing when the toolkit cannot target the card.
function(gemmsweep_default_architectures result nvcc)
  gemmsweep_known_architectures(known ${nvcc})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
  set(cards)
  if(NOT failed)
    string(REPLACE "." "" listing "${listing}")
    string(REGEX MATCHALL "[0-9]+" cards "${listing}")
  endif()

  set(chosen)
  foreach(card IN LISTS cards)
    if(card LESS 70)
      message(NOTICE "gemmsweep: leaving out sm_${card}, which has no tensor cores")
      continue()
    endif()
    # A card that is newer than the toolkit runs the PTX of the nearest one below it.
    set(nearest "")
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL card)
        set(nearest ${architecture})
      endif()
    endforeach()
    if(NOT nearest)
      message(FATAL_ERROR
              "${nvcc} cannot build for this machine's sm_${card} card: Volta needs CUDA 12. "
              "scripts/run.sh installs 12.9; or set CMAKE_CUDA_COMPILER to such an nvcc.")
    endif()
    list(APPEND chosen ${nearest})
  endforeach()
  if(NOT chosen)
    set(chosen 80)
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

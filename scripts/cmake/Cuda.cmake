# Finds the CUDA toolkit and picks the architectures. Sets GEMMSWEEP_HAS_CUDA.

include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
set(GEMMSWEEP_HAS_CUDA OFF)

macro(gemmsweep_without_cuda reason)
  message(NOTICE "gemmsweep: ${reason}, so only the CPU backend is built")
  return()
endmacro()

if(NOT GEMMSWEEP_CUDA)
  gemmsweep_without_cuda("GEMMSWEEP_CUDA is off")
endif()

if(CMAKE_CUDA_COMPILER)
  set(nvcc ${CMAKE_CUDA_COMPILER})
elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
  set(nvcc $ENV{CUDACXX})
else()
  find_program(nvcc nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin
               NO_CACHE)
endif()
if(NOT nvcc)
  gemmsweep_without_cuda("no CUDA toolkit was found")
endif()

execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
  message(FATAL_ERROR "${nvcc} does not run as nvcc. Name another in CMAKE_CUDA_COMPILER, or pass "
                      "-DGEMMSWEEP_CUDA=OFF for the CPU backend alone.")
elseif(CMAKE_MATCH_1 VERSION_LESS 12.4)  # earlier ones garble designated initializers
  gemmsweep_without_cuda("${nvcc} is CUDA ${CMAKE_MATCH_1} and 12.4 is needed")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "With CUDA, gemmsweep needs GCC 12 or newer: set CMAKE_CXX_COMPILER in a new "
                      "build folder, or let scripts/run.sh install one.")
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
endif()
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
# Not cached, so that configuring again notices another card.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(GEMMSWEEP_PACKAGE)
    gemmsweep_package_architectures(CMAKE_CUDA_ARCHITECTURES ${nvcc})
  else()
    gemmsweep_default_architectures(CMAKE_CUDA_ARCHITECTURES ${nvcc})
  endif()
endif()

enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows it only from 3.25.2

# CMake would prefer another toolkit's libraries, if they lie where it looks first.
set(own_folders ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
list(FILTER own_folders EXCLUDE REGEX "/stubs/?$")
find_library(CUDA_CUDART cudart PATHS ${own_folders} NO_DEFAULT_PATH)
foreach(library cudart cudart_static culibos cublas cublasLt)
  find_library(CUDA_${library}_LIBRARY ${library} PATHS ${own_folders} NO_DEFAULT_PATH)
endforeach()
find_package(CUDAToolkit REQUIRED)
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cublasLt)
  message(FATAL_ERROR "The toolkit of ${nvcc} has no cuBLAS. Install libcublas-dev, or pass "
                      "-DGEMMSWEEP_CUDA=OFF for the CPU backend alone.")
endif()
# CMake leaves the toolkit's folder out of the run path, as if the loader knew it.
get_filename_component(cublas_folder ${CUDA_cublas_LIBRARY} DIRECTORY)
list(APPEND CMAKE_BUILD_RPATH ${cublas_folder})

set(GEMMSWEEP_HAS_CUDA ON)
message(STATUS "gemmsweep: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")

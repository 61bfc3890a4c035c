cmake_minimum_required(VERSION 3.22...3.31)
project(gemmsweep VERSION 1.1.0 LANGUAGES CXX
        DESCRIPTION "Sweeps matrix sizes through cuBLAS and hand-written tensor-core kernels")

option(GEMMSWEEP_CUDA "Build the GPU backends where a CUDA toolkit is found" ON)
option(GEMMSWEEP_HIP "Build the module for AMD GPUs where ROCm is found" ON)
option(GEMMSWEEP_TESTS "Build the tests" OFF)
option(GEMMSWEEP_BATCHES "Compile the files of a folder together, for a faster first build" ON)
option(GEMMSWEEP_WERROR "Treat warnings as errors" OFF)
option(GEMMSWEEP_FORBID_SPILLS "Fail where a kernel spills registers" OFF)
option(GEMMSWEEP_SANITIZE "Build the host code with ASan and UBSan" OFF)
option(GEMMSWEEP_PACKAGE "Build for other machines and every GPU, and set up CPack" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(scripts/cmake/Dependencies.cmake)
include(scripts/cmake/Cuda.cmake)
include(scripts/cmake/Layers.cmake)

gemmsweep_layer(core src/core)
gemmsweep_layer(measure src/measure USES gemmsweep_core Threads::Threads)
gemmsweep_layer(io src/io USES gemmsweep_core nlohmann_json::nlohmann_json ZLIB::ZLIB)
gemmsweep_layer(analysis src/analysis USES gemmsweep_core)
gemmsweep_layer(report src/report USES gemmsweep_io gemmsweep_analysis)
gemmsweep_layer(run src/run USES gemmsweep_measure gemmsweep_report)
gemmsweep_layer(cli src/cli USES gemmsweep_run CLI11::CLI11 EXCEPT "/main\\.cpp$")
gemmsweep_in_batches(gemmsweep_core gemmsweep_measure gemmsweep_io gemmsweep_analysis
                     gemmsweep_report gemmsweep_run gemmsweep_cli)
set_source_files_properties(src/core/hardware/machine.cpp PROPERTIES
                            COMPILE_DEFINITIONS GEMMSWEEP_VERSION="${PROJECT_VERSION}")

# Each vendor adds its own folder. None links a library: all are loaded at run time.
gemmsweep_layer(backends src/backends EXCEPT "^src/backends/.*/" USES gemmsweep_core ${CMAKE_DL_LIBS})
gemmsweep_backend_folder(src/backends/plugin)
gemmsweep_backend_folder(src/backends/ucx)
include(scripts/cmake/CpuBackends.cmake)
include(scripts/cmake/CudaBackends.cmake)
include(scripts/cmake/HipBackends.cmake)
gemmsweep_in_batches_by_folder(gemmsweep_backends)

add_executable(gemmsweep src/cli/main.cpp)
target_link_libraries(gemmsweep PRIVATE gemmsweep_cli gemmsweep_backends)

include(scripts/cmake/Libraries.cmake)
include(scripts/cmake/Install.cmake)
if(GEMMSWEEP_PACKAGE)
  include(scripts/cmake/Portable.cmake)
  include(scripts/cmake/Package.cmake)
else()
  file(WRITE ${PROJECT_BINARY_DIR}/CPackConfig.cmake [[message(FATAL_ERROR "This build is for one \
machine. Run scripts/package.sh, or configure with -DGEMMSWEEP_PACKAGE=ON.")]])
endif()

if(GEMMSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(scripts/cmake/Headers.cmake)
endif()
if(GEMMSWEEP_SANITIZE)
  include(scripts/cmake/Sanitizers.cmake)
endif()

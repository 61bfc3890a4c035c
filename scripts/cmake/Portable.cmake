# Links the program so that another machine needs only cuBLAS to start it, and what that needs.

if(NOT GEMMSWEEP_HAS_CUDA)
  message(FATAL_ERROR "A package needs a CUDA toolkit: scripts/package.sh installs one.")
endif()

target_link_options(gemmsweep PRIVATE -static-libstdc++ LINKER:--as-needed)

string(REGEX REPLACE "\\.so[.0-9]*$" .a openblas_archive ${OPENBLAS_LIBRARY})
if(NOT EXISTS ${openblas_archive})
  message(FATAL_ERROR "A package needs OpenBLAS as a static library, ${openblas_archive}")
endif()
set_target_properties(gemmsweep_openblas PROPERTIES
                      INTERFACE_LINK_LIBRARIES "${openblas_archive};Threads::Threads")

# Distributions ship fmt as a shared library only, and its header-only mode slows every file. So one
# file keeps all of that mode's functions, and the linker has no use for the shared library.
file(CONFIGURE OUTPUT fmt_functions.cpp CONTENT "#include <fmt/format.h>\n")
add_library(fmt_functions OBJECT ${PROJECT_BINARY_DIR}/fmt_functions.cpp)
target_compile_options(fmt_functions PRIVATE -fkeep-inline-functions)
target_link_libraries(fmt_functions PRIVATE fmt::fmt-header-only)
target_sources(gemmsweep PRIVATE $<TARGET_OBJECTS:fmt_functions>)

# Where a user's cuBLAS is looked for. Unlike an RPATH, a RUNPATH yields to LD_LIBRARY_PATH.
set(run_path "$ORIGIN/../lib:/usr/local/cuda/lib64:/usr/local/cuda-${CUDAToolkit_VERSION_MAJOR}/lib64")
target_link_options(gemmsweep PRIVATE LINKER:--enable-new-dtags)
set_target_properties(gemmsweep PROPERTIES INSTALL_RPATH ${run_path} INSTALL_RPATH_USE_LINK_PATH OFF)
# conda-forge's compiler adds its own folder, which CMake would leave in.
install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/gemmsweep\"
                   NEW_RPATH [[${run_path}]])")

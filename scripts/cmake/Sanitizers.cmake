# Puts every host target under ASan and UBSan. Included last, when all of them exist.

if(GEMMSWEEP_HAS_CUDA)
  message(FATAL_ERROR "GEMMSWEEP_SANITIZE is for the host code: add -DGEMMSWEEP_CUDA=OFF")
endif()

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(gemmsweep_options INTERFACE ${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
target_link_options(gemmsweep_options INTERFACE ${sanitizers})
# Optimising doubles the time to build, and pays only for the reference's loops.
target_compile_options(gemmsweep_backends PRIVATE -O1)

# Precompiled headers take a third off this build. Others go without, to notice a missing #include.
set(common_headers <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory>
                   <optional> <ranges> <set> <span> <string> <variant> <vector> <fmt/format.h>)
target_precompile_headers(gemmsweep_core PRIVATE ${common_headers})
foreach(layer measure io analysis cli)
  target_precompile_headers(gemmsweep_${layer} REUSE_FROM gemmsweep_core)
endforeach()

if(GEMMSWEEP_TESTS)
  get_directory_property(suites DIRECTORY tests BUILDSYSTEM_TARGETS)
  list(FILTER suites INCLUDE REGEX "_tests$")
  list(POP_FRONT suites first)
  target_precompile_headers(${first} PRIVATE ${common_headers} <gmock/gmock.h>)
  foreach(suite IN LISTS suites)
    target_precompile_headers(${suite} REUSE_FROM ${first})
  endforeach()
  # CI runs this to prove that a finding fails.
  add_executable(faulty_program EXCLUDE_FROM_ALL tests/scripts/faulty_program.cpp)
  target_link_libraries(faulty_program PRIVATE gemmsweep_options)
endif()

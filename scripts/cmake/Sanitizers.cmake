# Puts every host target under ASan and UBSan. Included last, when all of them exist.

if(GEMMSWEEP_HAS_CUDA)
  message(FATAL_ERROR "GEMMSWEEP_SANITIZE is for the host code: add -DGEMMSWEEP_CUDA=OFF")
endif()

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(gemmsweep_options INTERFACE ${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
target_link_options(gemmsweep_options INTERFACE ${sanitizers})
# Optimising doubles the time to build, and pays only for the reference's loops.
target_compile_options(gemmsweep_backends PRIVATE -O1)

if(GEMMSWEEP_TESTS)
  # CI runs this to prove that a finding fails.
  add_executable(faulty_program EXCLUDE_FROM_ALL tests/scripts/faulty_program.cpp)
  target_link_libraries(faulty_program PRIVATE gemmsweep_options)
endif()

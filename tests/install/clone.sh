#!/usr/bin/env bash
# Builds a clone with CMake alone, installs it, and runs the main job.
set -euo pipefail
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cmake=$(cached CMAKE_COMMAND)
options=()
for name in CMAKE_{MAKE_PROGRAM,PREFIX_PATH,CXX_COMPILER,CUDA_COMPILER,CUDA_ARCHITECTURES}; do
  options+=("-D$name=$(cached "$name")")
done
"$cmake" -S "$clone" -B "$clone/build" -G "$(cached CMAKE_GENERATOR)" "${options[@]}" "$@"
"$cmake" --build "$clone/build" --parallel "$job_count"
"$cmake" --install "$clone/build" --prefix "$scratch/installed"
rm -rf "$clone"

main_job "$scratch/installed"

#!/usr/bin/env bash
# Fuzzes the readers under AddressSanitizer and UndefinedBehaviorSanitizer, with conda-forge's clang.
# Usage: scripts/fuzz.sh [SECONDS [LIBFUZZER_OPTION...]]
# The corpus, and any input that fails, stay in build-fuzz/.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source "$root/scripts/lib/packages.sh"
source "$root/scripts/lib/conda.sh"

conda_environment lint "${lint_packages[@]}" ||
  die "clang comes from conda-forge: install micromamba, mamba or conda"

folder=$root/build-fuzz
flags=(--driver-mode=g++ "${system_clang_flags[@]}"
  -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
  "-fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow" -fno-sanitize-recover=all)
cmake -S "$root" -B "$folder" -DCMAKE_CXX_COMPILER="$cache_dir/lint/bin/clang" \
  -DCMAKE_CXX_FLAGS="${flags[*]}" -DCMAKE_BUILD_TYPE=None -DGEMMSWEEP_CUDA=OFF -DGEMMSWEEP_TESTS=ON
cmake --build "$folder" --parallel "$job_count" --target readers_fuzz

mkdir -p "$folder/corpus"
exec "$folder/tests/readers_fuzz" -max_total_time="${1:-300}" -max_len=2048 -timeout=10 \
  -artifact_prefix="$folder/" "${@:2}" "$folder/corpus" "$root/tests/fuzz/seeds"

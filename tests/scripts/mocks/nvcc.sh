#!/usr/bin/env bash
case $* in
  --version) echo "Cuda compilation tools, release $VERSION, V$VERSION.1" ;;
  --list-gpu-arch)
    printf 'compute_%s\n' 75 80 86 89 90
    if [[ $VERSION == 12.* ]]; then printf 'compute_%s\n' 50 61 70; fi
    if [[ $VERSION == 12.[89] || $VERSION == 13.* ]]; then printf 'compute_%s\n' 100 120; fi
    ;;
  *cublas_v2.h*)
    [[ -e ${0%/*}/../cublas ]] || echo "fatal error: cublas_v2.h: No such file or directory" >&2
    ;;
  *)
    if [[ $VERSION == 12.* ]] && (($("$2" -dumpversion) > 14)); then
      echo "#error -- unsupported GNU version!" >&2
      exit 1
    fi
    ;;
esac

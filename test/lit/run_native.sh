#!/usr/bin/env bash
# Stands in for `mloadc run`: builds the script, and runs the program. Each flag goes to whichever of the two takes it.
set -euo pipefail

build_help=$(mloadc build --help)
for_build=()
for_program=()
script=
while (($# > 0)); do
  word=$1
  shift
  if [[ $word != -?* ]]; then
    script=$word
    continue
  fi
  flag=("$word")
  name=${word%%=*}
  if [[ $word == "$name" && $word != -D?* && $# -gt 0 && $1 != -?* && ( -n $script || $# -gt 1 ) ]]; then
    flag+=("$1")
    shift
  fi
  case $name in
  -D* | --store | --map-path)
    for_build+=("${flag[@]}")
    for_program+=("${flag[@]}")
    ;;
  *)
    if grep -qE -- "^ +$name( |$)" <<<"$build_help"; then
      for_build+=("${flag[@]}")
    else
      for_program+=("${flag[@]}")
    fi
    ;;
  esac
done

program=$PWD/.$(basename "$script").program
mloadc build "$script" -o "$program" "${for_build[@]}"
exec "$program" "${for_program[@]}"

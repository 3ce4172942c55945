# shellcheck shell=bash
# Completion for mloadc. Commands and options come from its --help; any other word is a file name.
_mloadc() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    choices=$("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mloadc mloadc

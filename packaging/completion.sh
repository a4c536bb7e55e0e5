# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload bashcompinit && bashcompinit`. Commands and options come from --help.

_weft() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} candidates='' candidate
  local previous=${COMP_WORDS[COMP_CWORD - 1]}
  if ((COMP_CWORD == 1)); then
    candidates="--help --version $("$program" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')"
  elif [[ $previous == -f || $previous == --format ]]; then
    case $command in
      query) candidates="table json xml csv tsv spreadsheet nt nq ttl trig rdfxml" ;;
      explain) candidates="text json dot" ;;
      export) candidates="nt nq ttl trig" ;;
    esac
  elif [[ $word == -* ]]; then
    candidates=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-.,\)\{0,1\}\(--[a-z-]*\).*/\2/p')
  fi
  COMPREPLY=()
  while read -r candidate; do COMPREPLY+=("$candidate"); done < <(compgen -W "$candidates" -- "$word")
}

complete -o default -F _weft weft

# Bash completion for Canopy's programs. All that it offers comes from the program's --help, and
# where it offers nothing bash completes file names.

# Usage: _canopy_choices HELP FLAG
# Prints the names in the list that belongs to an option. The title of that list holds the short
# flag, as "Policies (-P):" does, or starts like the long one, as "Match policies:" does.
_canopy_choices() {
  awk -v flag="$2" '
    /^  -/ && ($1 == flag || $3 == flag) { short = "(" $1 ")"; stem = substr($1, 3, length($1) - 3) }
    /^[^ ]/ { title = tolower($0); gsub(/ /, "-", title)
              wanted = short && (index($0, short) || stem && index(title, stem) == 1 && !/\(/) }
    wanted && /^  [^ ]/ { print $1 }' <<<"$1"
}

_canopy() {
  local word=$2 flag=$3 help words
  # Bash splits --name=value into three words.
  [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
  help=$("${1/#\~/$HOME}" --help 2>&1) || return
  if [[ $word == -* ]]; then
    words=$(sed -nE 's/^  (-. \[ )?(--[^ ]+).*/\2/p' <<<"$help")
  else
    words=$(_canopy_choices "$help" "$flag")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _canopy resource-query resource-sim resource-flux resource-kube grug2dot

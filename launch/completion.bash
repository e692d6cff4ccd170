# shellcheck shell=bash
# Completion for crossprof and crossprof-exec. Options are read from each command's --help.

_crossprof() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local words='' command=("${COMP_WORDS[0]}") i

	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		if declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		elif ((i + 1 == COMP_CWORD)); then
			mapfile -t COMPREPLY < <(compgen -c -- "$current")
		fi
		return
	done

	[[ ${COMP_WORDS[0]} == *-exec ]] || command+=("${COMP_WORDS[1]}")
	case $previous in
	--engine) words='auto perf timer' ;;
	--format)
		words='text oneview markdown csv json html'
		[[ ${COMP_WORDS[1]} != annotate ]] || words='text json'
		[[ ${COMP_WORDS[1]} != export ]] || words='pprof folded'
		;;
	--match) words='source symbol' ;;
	--fold) words='auto none' ;;
	--inline) words='auto none all' ;;
	--sources | --remarks)
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -d -- "$current")
		return
		;;
	--view)
		words=$("${command[@]}" --help 2>/dev/null | tr -d '\n' |
			sed -nE 's/.*any of:([a-z ]*).*/\1/p')
		;;
	*)
		if ((COMP_CWORD < ${#command[@]})); then
			words='record count finish report compare annotate init sweep tune export doctor --help --version'
		elif [[ $current == -* ]]; then
			words=$("${command[@]}" --help 2>/dev/null |
				sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _crossprof crossprof crossprof-exec

#!/bin/sh
# What make install and make uninstall run. PREFIX and DESTDIR come from the environment, so that any name is safe.
#
#   install.sh install|uninstall BINARY
set -eu
umask 022
action=$1 built=$2

fail() {
	printf '%s\n' "$1" >&2
	exit 1
}

# zsh and sh leave the ~ of PREFIX=~/x as it is.
# shellcheck disable=SC2088
absolute() {
	case $1 in
	'~' | '~/'*) printf '%s' "${HOME:?is not set. Set it, or give a whole path.}${1#?}" ;;
	'~'*) fail "Cannot tell which folder $1 is. Give its whole path." ;;
	/* | [A-Za-z]:*) printf '%s' "$1" ;;
	*) printf '%s' "$PWD/$1" ;;
	esac
}

# Whether a list such as PATH holds a folder, however it is spelt.
holds() (
	set -f
	IFS=:
	for folder in $1; do
		[ "$folder" -ef "$2" ] && exit 0
	done
	exit 1
)

prefix=$(absolute "${PREFIX:-"~/.local"}")
prefix=${prefix%/}
stage=${DESTDIR:+$(absolute "$DESTDIR")}
users_data=${XDG_DATA_HOME:-${HOME:-}/.local/share}
data=$prefix/share
[ "$prefix" != "${HOME:-}/.local" ] || data=$users_data

command=$prefix/bin/${built##*/}
bash_file=$data/bash-completion/completions/backstory
fish_file=$data/fish/vendor_completions.d/backstory.fish
zsh_file=$data/zsh/site-functions/_backstory

# put FILE MODE COMMAND... writes a command's output. The rename leaves a running program alone, and replaces a link
# without writing through it.
put() {
	file=$stage$1 mode=$2
	shift 2
	[ ! -d "$file" ] || fail "$file is a folder. Move it away, and try again."
	draft=$file.new$$
	trap 'rm -f "$draft"' EXIT
	{ mkdir -p "${file%/*}" && "$@" >"$draft" && chmod "$mode" "$draft" && mv -f "$draft" "$file"; } ||
		fail "Cannot write $file. Set PREFIX to a folder that you can write."
	printf 'Installed %s\n' "$file"
}

advise_on_path() {
	if ! holds "$PATH" "${command%/*}"; then
		printf '%s is not on your PATH. Add it in the profile of your shell.\n' "${command%/*}"
	elif ! [ "$(command -v backstory)" -ef "$command" ]; then
		printf '%s comes first on your PATH, and will run instead.\n' "$(command -v backstory)"
	fi
}

advise_on_completions() {
	case ${SHELL:-} in
	*/zsh)
		# shellcheck disable=SC2016
		holds "$("$SHELL" -fc 'print -r -- $FPATH')" "${zsh_file%/*}" ||
			printf 'For completions, put this before compinit in ~/.zshrc: fpath+=("%s")\n' "${zsh_file%/*}"
		;;
	*)
		holds "$users_data:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}" "$data" ||
			printf 'For completions in bash and fish, add %s to XDG_DATA_DIRS.\n' "$data"
		;;
	esac
}

install_all() {
	[ ! -L "$stage$command" ] || printf 'Replacing the link to %s\n' "$(readlink "$stage$command")"
	put "$command" 755 cat "$built"
	put "$bash_file" 644 "$built" completion bash
	put "$fish_file" 644 "$built" completion fish
	put "$zsh_file" 644 "$built" completion zsh
	if [ -z "$stage" ]; then
		advise_on_path
		advise_on_completions
	fi
}

uninstall_all() {
	for file in "$stage$command" "$stage$bash_file" "$stage$fish_file" "$stage$zsh_file"; do
		if [ -L "$file" ]; then
			printf 'Left %s, a link that make install did not make.\n' "$file"
		elif [ -e "$file" ]; then
			rm -f "$file"
			printf 'Removed %s\n' "$file"
		else
			printf 'There is no %s\n' "$file"
		fi
	done
}

"${action}_all"

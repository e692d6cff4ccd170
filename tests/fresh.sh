#!/usr/bin/env bash
# fresh.sh [COMMAND]...: run the commands under "Try it" in the README, or else each COMMAND, as a
# new user would: on the committed files, in a minimal Debian, as an ordinary user with sudo.
#
# The system is this machine's release of Debian, from this machine's mirrors. It is made anew each
# time; only the downloaded packages are kept, in build/fresh. Its mounts and processes live in
# namespaces of their own, so they end with it, however that happens.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache=$PWD/build/fresh
user=newcomer

fail() {
	echo "fresh: $*" >&2
	exit 1
}

# Write to the folder $1 all that the new system takes from this one. The rest are the commands.
prepare() {
	local work=$1 commands=("${@:2}") codename scheme proxy variable
	git archive --prefix=crossprof/ -o "$work/source.tar" HEAD
	git diff --quiet HEAD || echo "fresh: changes that are not committed are left out" >&2
	((${#commands[@]})) ||
		mapfile -t commands < <(git show HEAD:README.md | sed -n '/^## Try it/,/^## /{\,^\./dev ,p}')
	((${#commands[@]})) || fail "README.md has no ./dev command under \"Try it\"."
	printf '%s\n' "${commands[@]}" >"$work/commands"

	codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	# shellcheck disable=SC2016 # apt-get fills in these fields.
	apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' 'Origin: Debian' \
		'Identifier: Packages' | sort -u | grep -E " $codename(-updates|-security)? " \
		>"$work/sources.list" || true
	grep -m1 " $codename " "$work/sources.list" >"$work/mirror" ||
		fail "apt knows no mirror of Debian $codename. Use a Debian machine, after apt-get update."

	# sudo drops the proxy variables, so they become settings of apt. Those of apt itself prevail.
	for scheme in http https; do
		variable=${scheme}_proxy
		proxy=${!variable:-}
		[[ -z $proxy ]] || echo "Acquire::$scheme::Proxy \"$proxy\";"
	done >"$work/apt.conf"
	apt-config dump --no-empty | { grep -Ei '^Acquire::(https?::Proxy(::| )|Check-)' || true; } \
		>>"$work/apt.conf"
}

bootstrap() {
	local work=$1 root=$1/root mirror codename
	read -r _ mirror codename _ <"$work/mirror"
	echo "fresh: making a minimal Debian $codename" >&2
	if ! (
		eval "$(apt-config -c "$work/apt.conf" shell http_proxy Acquire::http::Proxy \
			https_proxy Acquire::https::Proxy)"
		export http_proxy https_proxy
		debootstrap --variant=minbase --include=sudo --cache-dir="$cache/base" \
			"$codename" "$root" "$mirror"
	) >"$work/bootstrap.log" 2>&1; then
		tail "$work/bootstrap.log" >&2
		fail "debootstrap failed. Check that apt's mirror can be reached."
	fi
	cp "$work/sources.list" "$root/etc/apt/sources.list"
	cp "$work/apt.conf" "$root/etc/apt/apt.conf.d/90host"
	cp /etc/hosts "$root/etc/hosts"
	# The network is this machine's, so no package may start a daemon.
	printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
	chmod +x "$root/usr/sbin/policy-rc.d"

	chroot "$root" useradd --create-home --shell /bin/bash "$user"
	echo "$user ALL=(ALL) NOPASSWD: ALL" >"$root/etc/sudoers.d/$user"
	tar -xf "$work/source.tar" -C "$root/home/$user" --no-same-permissions
	chroot "$root" chown -R "$user:" "/home/$user"
}

# This is process 1 of the new namespaces.
run_inside() {
	local work=$1 root=$1/root commands command
	mapfile -t commands <"$work/commands"
	umask 022
	mkdir "$root"
	mount --bind "$root" "$root"
	mount -o remount,bind,dev,exec,suid "$root"
	bootstrap "$work"

	mount -t proc proc "$root/proc"
	mount --rbind /sys "$root/sys"
	mount --rbind /dev "$root/dev"
	mount --bind "$cache/apt" "$root/var/cache/apt/archives"
	# Under a mere chroot, Linux would refuse user namespaces, which some tests need.
	cd "$root"
	pivot_root . mnt
	export PATH=/usr/sbin:/usr/bin:/sbin:/bin
	umount --lazy /mnt

	for command in "${commands[@]}"; do
		echo "fresh: \$ $command" >&2
		env -i TERM="${TERM:-dumb}" /usr/sbin/runuser --login "$user" \
			-c "cd crossprof && $command" ||
			fail "that failed with status $?."
	done
	echo "fresh: passed" >&2
}

clean_up() {
	if [[ -n ${inside:-} ]]; then
		kill -KILL "$inside" 2>/dev/null || true
		wait "$inside" 2>/dev/null || true
	fi
	# Processes that are still dying may add a file during the first attempt.
	rm -rf --one-file-system "$work" 2>/dev/null || { sleep 1 && rm -rf --one-file-system "$work"; }
}

run_as_root() {
	work=$1
	trap clean_up EXIT
	# bash makes a command in the background ignore these signals, which the tests send.
	env --default-signal=INT,QUIT unshare --mount --propagation private --pid --fork --mount-proc \
		--kill-child tests/fresh.sh --inside "$work" &
	inside=$!
	local status=0
	wait "$inside" || status=$?
	inside=
	return "$status"
}

case ${1:-} in
--as-root) run_as_root "$2" ;;
--inside) run_inside "$2" ;;
*)
	mkdir -p "$cache"/{base,apt}
	work=$(mktemp -d /var/tmp/crossprof-fresh-XXXXXX)
	trap clean_up EXIT
	prepare "$work" "$@"
	((EUID != 0)) || exec tests/fresh.sh --as-root "$work"
	sudo -v
	exec sudo tests/fresh.sh --as-root "$work"
	;;
esac

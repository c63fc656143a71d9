# shellcheck shell=bash disable=SC2154 # check-image sets image, architecture, native and work
# check-image's engine where Docker has none. It needs root, and pulls nothing:
# the base images are made from this machine's Debian mirror and Go toolchain.

export BUILDAH_ISOLATION=${BUILDAH_ISOLATION:-chroot}
base=localhost/pcraster-base
container=
emulator=

debian_mirror() {
	# shellcheck disable=SC2016 # apt's own variable
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p | grep . ||
		fail "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR"
}

# emulate has the kernel run the image's programs through qemu-user until the check ends, unless it does so already.
emulate() {
	local name=qemu-aarch64
	[ "$architecture" = arm64 ] || name=qemu-x86_64
	[ ! -e /proc/sys/fs/binfmt_misc/$name ] || return 0
	scripts/ensure-tools $name-static:qemu-user-static
	mkdir "$work/binfmt"
	mount -t binfmt_misc none "$work/binfmt" || fail "running $architecture here needs the kernel's binfmt_misc"
	[ ! -e "$work/binfmt/$name" ] || return 0
	cat /usr/lib/binfmt.d/$name.conf >"$work/binfmt/register"
	emulator=$work/binfmt/$name
}

# ensure_base ARCHITECTURE makes what stands in for debian:bookworm-slim, and keeps it for later runs.
ensure_base() {
	local root=$work/base-$1 mirror=${DEBIAN_MIRROR:-}
	! buildah inspect --type image "$base-$1" >/dev/null 2>&1 || return 0
	[ -n "$mirror" ] || mirror=$(debian_mirror)
	debootstrap --arch="$1" --variant=minbase bookworm "$root" "$mirror" >/dev/null
	apt-config dump Acquire::Check-Date Acquire::Check-Valid-Until >"$root/etc/apt/apt.conf.d/50host"
	rm -rf "$root"/var/cache/apt/{archives/*.deb,*.bin} "$root"/var/lib/apt/lists/* "$root"/usr/share/{doc,info,locale,man}/*
	container=$(buildah from scratch)
	buildah add --quiet "$container" "$root" / >/dev/null
	buildah config --arch "$1" --env PATH=/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
	buildah commit --quiet --rm "$container" "$base-$1" >/dev/null
	container=
}

build_image() {
	[ "$(id -u)" = 0 ] || fail "there is no Docker engine, and building with buildah needs root"
	scripts/ensure-tools buildah:buildah debootstrap:debootstrap pkill:procps
	[ "$architecture" = "$native" ] || emulate
	ensure_base "$native"
	ensure_base "$architecture"
	go mod download
	# With Go and its caches mounted, the same base stands in for the golang image. The layers are kept, as Docker keeps them.
	buildah bud --pull-never --layers --platform "linux/$architecture" --tag "$image" \
		--build-arg BASE="$base-$architecture" --build-arg BUILD_BASE="$base-$native" --build-arg COMPILE_ON="linux/$native" \
		--volume "$(go env GOROOT):/usr/local/go:ro" --volume "$(go env GOMODCACHE):/root/go/pkg/mod:ro" \
		--volume "$(go env GOCACHE):/root/.cache/go-build" .
	container=$(buildah from --pull-never --arch "$architecture" "$image")
	root=$(buildah mount "$container")
	# An engine makes these as it starts a container.
	mkdir -p "$root/in" "$root/out" "$root$(image_config '{{.WorkingDir}}')"
}

image_config() { buildah inspect --type image --format "{{with .OCIv1.Config}}$1{{end}}" "$image"; }

image_bytes() { du --summarize --bytes "$root" | cut -f1; }

program_bytes() { cat "$root/usr/local/bin/pcraster"; }

# `buildah run` has no read-only root and, in a chroot, no process namespace, so this sets up both.
start() {
	local user=${1:-$(image_config '{{.User}}')} entrypoint folder
	entrypoint=$(image_config '{{index .Entrypoint 0}}') folder=$(image_config '{{.WorkingDir}}')
	shift
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount --pid --kill-child sh -ec '
		root=$1 work=$2 folder=$3 user=$4; shift 4
		mount --bind -o ro "$root" "$root"
		mount --bind -o ro "$work/in" "$root/in"
		mount --bind "$work/out" "$root/out"
		mount --rbind /dev "$root/dev"
		mount -t proc proc "$root/proc"
		exec env -i "$(command -v chroot)" --userspec="$user" "$root" /usr/bin/env --chdir="$folder" "$@"
	' sh "$root" "$work" "$folder" "$user" "$entrypoint" "$@" &
}

terminate() { pkill -TERM --parent "$!"; }

remove_container() {
	[ -z "$container" ] || buildah rm "$container" >/dev/null
	[ -z "$emulator" ] || echo -1 >"$emulator"
	! mountpoint --quiet "$work/binfmt" || umount "$work/binfmt"
}

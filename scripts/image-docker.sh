# shellcheck shell=bash disable=SC2154 # check-image sets image, architecture and work
# check-image's engine where Docker has one.

container=pcraster-check-$$

build_image() { docker build --platform "linux/$architecture" --tag "$image" .; }

image_config() { docker image inspect --format "{{with .Config}}$1{{end}}" "$image"; }

# `docker image inspect` gives the compressed size with some stores.
image_bytes() { docker run --rm --user 0 --entrypoint du "$image" --summarize --bytes --one-file-system / | cut -f1; }

program_bytes() { docker run --rm --entrypoint cat "$image" /usr/local/bin/pcraster; }

start() {
	local user=$1
	shift
	docker run --rm --name "$container" --read-only --network none --cap-drop ALL ${user:+--user "$user"} \
		--volume "$work/in:/in:ro" --volume "$work/out:/out" "$image" "$@" &
}

terminate() { docker kill --signal TERM "$container" >/dev/null; }

# What another user wrote, the caller may not be allowed to delete.
remove_container() {
	docker rm --force "$container" >/dev/null 2>&1 || true
	docker run --rm --pull never --user 0 --volume "$work/out:/out" --entrypoint find "$image" /out -mindepth 1 -delete 2>/dev/null || true
}

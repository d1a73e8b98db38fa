#!/usr/bin/env bash
# Builds everything for other systems, and runs the sorter's short tests there:
# for Linux on arm64 under qemu-user, and for Windows under Wine. It needs
# Debian's qemu-user, wine, wine64 and binutils-mingw-w64-x86-64.
#
# Usage: scripts/emulate.sh arm64|windows...
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

# The other packages' tests start programs, which would not be emulated.
packages=(./engines/... ./gen ./job ./job/storage/... ./conformance/check
	./internal/{buckets,codec,filelist,form,input,keys,layout,mem,output,radix,reduce,rows,runs,scan,stream,tempfile,turn})

on_arm64() {
	GOARCH=arm64 go build ./...
	GOARCH=arm64 go test -short -exec qemu-aarch64 "${packages[@]}"
}

on_windows() (
	WINEPREFIX=$(mktemp -d)
	export WINEPREFIX WINEDEBUG=-all
	trap 'wineserver --kill; wineserver --wait; rm -rf "$WINEPREFIX"' EXIT
	wineserver --persistent # or a test would start it, and it would hold that test's pipes
	wine wineboot --init >/dev/null 2>&1
	# Go needs ProcessPrng, which Wine has only from version 8.15. This library
	# forwards it to the older function that does the same.
	printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WINEPREFIX/prng.def"
	x86_64-w64-mingw32-ld --shared --entry 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$WINEPREFIX/prng.def"

	# Wine 8 also refuses the call with which os.RemoveAll deletes, so the tests
	# could not tidy up. Go has a switch to its older way, which this turns on.
	echo 'package windows; func init() { TestDeleteatFallback = true }' >"$WINEPREFIX/wine.go"
	printf '{"Replace": {"%s": "%s"}}' "$(go env GOROOT)/src/internal/syscall/windows/wine.go" "$WINEPREFIX/wine.go" >"$WINEPREFIX/overlay.json"
	export GOFLAGS=-overlay=$WINEPREFIX/overlay.json

	GOOS=windows go build ./...
	GOOS=windows go test -short -exec wine "${packages[@]}"
)

for system; do
	"on_$system"
done

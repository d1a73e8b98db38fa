#!/usr/bin/env bash
# Builds the release archives and their checksums in dist/.
#
# Usage: scripts/release.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:?usage: scripts/release.sh VERSION [OS/ARCH...]}
shift
(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

rm -rf dist
for target; do
	os=${target%/*} arch=${target#*/}
	name=onesort-$version-$os-$arch
	mkdir -p "dist/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath \
		-ldflags "-s -w -X github.com/onesort/onesort/cli.version=$version" -o "dist/$name/" ./cmd/onesort
	cp -R README.md LICENSE docs examples/goods_visit.tsv "dist/$name"
	if [[ $os == windows ]]; then
		(cd dist && python3 -m zipfile --create "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	rm -r "dist/${name:?}"
done
cd dist
shasum -a 256 onesort-* | tee SHA256SUMS

#!/usr/bin/env bash
# Runs `cargo xtask dist` in a manylinux or musllinux image, with Go mounted at /usr/local/go.
set -euo pipefail

if command -v apk >/dev/null; then
  apk add --no-cache nodejs npm pkgconf
else
  dnf module install -y nodejs:22
  dnf install -y pkgconf-pkg-config
fi
curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
  sh -s -- -y --profile minimal --default-toolchain "$RUSTUP_TOOLCHAIN"

export PATH="$HOME/.cargo/bin:/usr/local/go/bin:/opt/python/cp311-cp311/bin:$PATH"
cargo xtask dist

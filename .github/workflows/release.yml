# A tag such as v0.1.0 builds every package and drafts a GitHub release. A run by hand only builds.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  preflight:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
      - name: The tag names the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo xtask preflight
      - uses: actions/upload-artifact@v6
        with:
          name: crates
          path: target/package/*.crate

  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The images set the oldest C library that the packages run on.
          - { platform: linux-x86_64, runner: ubuntu-24.04, image: manylinux_2_28_x86_64 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, image: manylinux_2_28_aarch64 }
          - { platform: linux-x86_64-musl, runner: ubuntu-24.04, image: musllinux_1_2_x86_64 }
          - { platform: linux-aarch64-musl, runner: ubuntu-24.04-arm, image: musllinux_1_2_aarch64 }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: macos-aarch64, runner: macos-15 }
          - { platform: windows-x86_64, runner: windows-2025, only: rust python node }
          - { platform: windows-x86_64-mingw, runner: windows-2025, only: c go, host: x86_64-pc-windows-gnu }
    env:
      # maturin would otherwise choose its own, and compile the C dependencies again.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
        with:
          rust-host: ${{ matrix.host }}
      - if: matrix.host
        run: choco install pkgconfiglite --yes --no-progress
      - if: matrix.image
        env:
          IMAGE: quay.io/pypa/${{ matrix.image }}
        run: |
          docker run --rm -e RUSTUP_TOOLCHAIN -v "$(go env GOROOT):/usr/local/go:ro" \
            -v "$PWD:/source" -w /source "$IMAGE" .github/dist-in-container.sh
          sudo chown -R "$USER" dist
      - if: ${{ !matrix.image }}
        env:
          ONLY: ${{ matrix.only || 'rust python node c go' }}
        run: for language in $ONLY; do cargo xtask dist "$language"; done
      - name: Name the tarball that installs alone after its platform
        if: ${{ !matrix.host }}
        run: for file in dist/*.tgz; do mv "$file" "${file%.tgz}-$PLATFORM.tgz"; done
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.platform }}
          path: |
            dist/*.*gz
            dist/*.whl
            dist/npm

  gather:
    needs: [test, preflight, build]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: built
      # Every platform builds the sdist and the npm packages with no library. Linux's are kept.
      - run: |
          mkdir dist
          for folder in built/* built/dist-linux-x86_64; do cp -R "$folder"/. dist; done
          cd dist
          sha256sum ./*.* > SHA256SUMS
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist

  draft:
    if: github.event_name == 'push'
    needs: gather
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*.* dist/SHA256SUMS

  # The names on the registries belong to the official packages, so only their owner can turn this on.
  publish:
    if: github.event_name == 'push' && vars.PUBLISH_TO_REGISTRIES == 'true'
    needs: gather
    runs-on: ubuntu-24.04
    environment: registries
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
      - uses: actions/setup-node@v6
        with:
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - name: crates.io
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        run: cargo publish --workspace --locked
      - name: PyPI
        env:
          UV_PUBLISH_TOKEN: ${{ secrets.PYPI_TOKEN }}
        run: |
          pip install -r bindings-python/requirements/dist.txt
          uv publish dist/webhooks_cc-*
      - name: npm, each package after those that it depends on
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for file in ./dist/npm/webhooks-cc-{sdk-[a-z],sdk-[0-9],mcp-}*.tgz; do
            npm publish "$file" --access public
          done

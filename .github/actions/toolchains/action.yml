name: Toolchains
description: Installs the oldest Rust, Go and Node that the project supports, and Python

inputs:
  rust-host:
    description: A Rust host other than the runner's own
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      env:
        HOST: ${{ inputs.rust-host }}
      run: |
        toolchain=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)${HOST:+-$HOST}
        rustup toolchain install "$toolchain" --profile minimal --component clippy,rustfmt --no-self-update
        echo "RUSTUP_TOOLCHAIN=$toolchain" >> "$GITHUB_ENV"
    - uses: actions/setup-go@v6
      with:
        go-version-file: bindings-go/go.mod
        cache: false
    - uses: actions/setup-node@v6
      with:
        node-version: 20
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"

package native

// In a checkout, the package uses the shared library of `cargo build --workspace`. In the bundle,
// `cargo xtask dist` replaces this file with one that names the static library beside it.

// #cgo LDFLAGS: -L${SRCDIR}/../../../target/debug -Wl,-rpath,${SRCDIR}/../../../target/debug
// #cgo LDFLAGS: -lwebhookscc
import "C"

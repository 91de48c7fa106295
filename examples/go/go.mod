module quickstart

go 1.25

require webhooks-cc/go v0.1.0

// Point this at the unpacked Go bundle.
replace webhooks-cc/go => ../../bindings-go

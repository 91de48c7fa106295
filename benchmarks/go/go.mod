module benchmarks

go 1.25

require webhooks-cc/go v0.1.0

require github.com/google/go-cmp v0.7.0

replace webhooks-cc/go => ../../bindings-go

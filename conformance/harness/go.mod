module harness

go 1.25

require webhooks-cc/go v0.1.0

replace webhooks-cc/go => ../../bindings-go

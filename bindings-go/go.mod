module webhooks-cc/go

go 1.25

package wire

import (
	"fmt"
	"reflect"
	"strings"
)

// Redacted prints a struct as %+v does, with its secret fields and its headers hidden.
func Redacted(model any) string {
	var parts []string
	for v, i := reflect.ValueOf(model), 0; i < v.NumField(); i++ {
		member, shown := v.Type().Field(i), any("[redacted]")
		isSecret := strings.Contains(member.Tag.Get("wire"), "secret") || member.Name == "Headers"
		if !isSecret || v.Field(i).IsZero() {
			shown = v.Field(i).Interface()
		}
		parts = append(parts, fmt.Sprintf("%s:%+v", member.Name, shown))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

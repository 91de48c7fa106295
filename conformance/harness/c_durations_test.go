package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestCDurationVectors(t *testing.T) {
	source := fmt.Sprintf("#include %q\nint main(void) {\ndouble ms;\n", filepath.Join(root, "bindings-c/tests/checks.h"))
	for _, v := range member[[]providerVector](providerFile(t, "durations"), "vectors") {
		call := fmt.Sprintf("whk_parse_duration(%s, &ms)", cString(string(v.Input["value"])))
		if v.Expected["error"] != nil {
			source += fmt.Sprintf("FAILS(%s, WHK_INVALID_INPUT, \"duration\");\n", call)
		} else {
			source += fmt.Sprintf("OK(%s); CHECK(ms == %x);\n", call, member[float64](v.Expected, "ms"))
		}
	}
	path := filepath.Join(t.TempDir(), "durations.c")
	check(t, os.WriteFile(path, []byte(source+"}\n"), 0o600))
	run(t, compileC(t, path))
}

package harness

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

// A cProgram is bindings-c/tests/runner.c, which makes one call for each command that it reads.
type cProgram func(call, first, second, options string) (result any, failure map[string]any)

func startC(t *testing.T, path string) cProgram {
	program := command(t, path, filepath.Join(t.TempDir(), "agent.json"))
	input, err := program.StdinPipe()
	check(t, err)
	output, err := program.StdoutPipe()
	check(t, err)
	check(t, program.Start())
	t.Cleanup(func() {
		input.Close()
		check(t, program.Wait())
	})
	answers := json.NewDecoder(output)
	return func(call, first, second, options string) (any, map[string]any) {
		fmt.Fprintf(input, "%s\x00%s\x00%s\x00%s\x00", call, first, second, options)
		var answer struct {
			Result  any
			Failure map[string]any
		}
		check(t, answers.Decode(&answer))
		return answer.Result, answer.Failure
	}
}

func compileRunner(t *testing.T) string {
	return compileC(t, filepath.Join(root, "bindings-c/tests/runner.c"))
}

func TestCScenarios(t *testing.T) {
	path := compileRunner(t)
	runScenarios(t, func(t *testing.T) runner {
		ask := startC(t, path)
		return func(s step) (any, map[string]any) {
			args := make([]string, 2)
			for i, arg := range s.Args {
				if args[i] = toJSON(t, arg); args[i][0] == '"' {
					args[i] = arg.(string)
				}
			}
			if match, ok := s.Options["match"].(map[string]any); ok {
				for kind, value := range match {
					ask("match."+kind, value.(string), "", "")
				}
			}
			if body, ok := s.Options["body"].(string); ok && s.Call == "client.sendTo" {
				args[1] = body
				delete(s.Options, "body")
			}
			delete(s.Options, "match")
			result, failure := ask(s.Call, args[0], args[1], toJSON(t, s.Options))
			if s.Call == "client.sendTo" && failure == nil {
				response := convert[struct {
					Status float64
					Body   []byte
				}](t, result)
				result = map[string]any{"status": response.Status, "body": string(response.Body)}
			}
			return result, failure
		}
	})
}

func TestCLibrary(t *testing.T) {
	isRunner := func(path string) bool { return filepath.Base(path) == "runner.c" }
	for _, source := range slices.DeleteFunc(find(t, "bindings-c/tests/*.c"), isRunner) {
		t.Run(filepath.Base(source), func(t *testing.T) { run(t, compileC(t, source)) })
	}
}

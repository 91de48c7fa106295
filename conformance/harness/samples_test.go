package harness

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestGoSamples(t *testing.T) { runSamples(t, "go", compileGo) }

func TestCSamples(t *testing.T) {
	runSamples(t, "c", func(t *testing.T, source string) string { return compileC(t, source) })
}

// runSamples runs the language's examples, and its blocks in the README and the manual. Each block
// is a whole program, or in Go a whole test file.
func runSamples(t *testing.T, language string, compile func(*testing.T, string) string) {
	sources := find(t, "examples/"+language+"/*."+language)
	blocks, folder := regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$"), t.TempDir()
	for _, page := range find(t, "README.md", "docs/*.md") {
		for i, block := range blocks.FindAllSubmatch(read(t, page), -1) {
			name := fmt.Sprintf("%s-%d", strings.TrimSuffix(filepath.Base(page), ".md"), i+1)
			if strings.Contains(string(block[1]), "\nfunc Test") {
				name += "_test"
			}
			sources = append(sources, filepath.Join(folder, name+"."+language))
			check(t, os.WriteFile(sources[len(sources)-1], block[1], 0o600))
		}
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) { runSample(t, compile(t, source)) })
	}
}

// runSample runs a program against a server of its own, whose person approves each code printed.
func runSample(t *testing.T, path string) {
	server := startServer(t)
	aimAt(t, server)
	t.Setenv("WHK_API_KEY", server.APIKey())
	program := command(t, path)
	program.Dir = t.TempDir()
	output, err := program.StdoutPipe()
	check(t, err)
	check(t, program.Start())
	userCode := regexp.MustCompile(`\b\d{6}\b`)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		t.Log(lines.Text())
		for _, code := range userCode.FindAllString(lines.Text(), -1) {
			t.Log("approval:", server.Approve(t.Context(), code))
		}
	}
	check(t, program.Wait())
}

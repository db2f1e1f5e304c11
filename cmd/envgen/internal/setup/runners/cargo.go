package runners

import "regexp"

func init() { register(runner{language: "rust", rank: 2, find: findCargo}) }

func findCargo(f folder) []Way {
	if !f.has("Cargo.toml") {
		return nil
	}
	test := way("cargo", "Cargo on PATH", "cargo", "test", "--no-fail-fast")
	test.Argv = append(test.Argv, cargoScope(f)...)
	test.ReadsMarkdown = includesMarkdown.MatchString(f.text(f.glob("src/lib.rs", "*/src/lib.rs", "*/*/src/lib.rs")...))
	return []Way{test}
}

var (
	cargoWorkspace = regexp.MustCompile(`(?m)^\[workspace[\].]`)
	// includesMarkdown finds a README whose examples are documentation tests.
	includesMarkdown = regexp.MustCompile(`(include_str|doctest)!\(.*\.md"`)
)

// cargoScope returns the flag without which Cargo tests only the top package of a workspace.
func cargoScope(f folder) []string {
	if cargoWorkspace.MatchString(f.text("Cargo.toml")) {
		return []string{"--workspace"}
	}
	return nil
}

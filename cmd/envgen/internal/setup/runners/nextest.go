package runners

import (
	"path"

	"github.com/pelletier/go-toml/v2"
)

func init() { register(runner{language: "rust", rank: 1, find: findNextest}) }

// findNextest takes a project that has told nextest where to write a report.
func findNextest(f folder) []Way {
	var settings struct {
		Profile struct {
			Default struct{ JUnit struct{ Path string } }
		}
	}
	err := toml.Unmarshal([]byte(f.text(".config/nextest.toml")), &settings)
	report := settings.Profile.Default.JUnit.Path
	if err != nil || report == "" || !f.has("Cargo.toml") {
		return nil
	}
	test := way("nextest", "cargo-nextest on PATH", "cargo", "nextest", "run", "--no-fail-fast")
	test.Argv = append(test.Argv, cargoScope(f)...)
	test.Report = path.Join("target/nextest/default", report)
	return []Way{test}
}

package testfiles

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

func testScripts(packageJSON []byte) (scripts []string) {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal(packageJSON, &manifest) // A file that does not parse names no scripts.
	for name, script := range manifest.Scripts {
		if strings.Contains(name, "test") {
			scripts = append(scripts, script)
		}
	}
	return scripts
}

// codeKeys are the keys of a package.json that describe the package itself, and that no runner takes settings from.
var codeKeys = []string{
	"name", "version", "description", "type", "main", "module", "types", "exports", "imports", "bin", "files", "engines",
	"dependencies", "devDependencies", "peerDependencies", "optionalDependencies",
}

// SameRunnerSettings reports whether two versions of a package.json differ only in how they describe the package.
func SameRunnerSettings(before, after []byte) bool {
	var settings [2]map[string]any
	for i, text := range [][]byte{before, after} {
		if json.Unmarshal(text, &settings[i]) != nil {
			return false
		}
		maps.DeleteFunc(settings[i], func(key string, _ any) bool { return slices.Contains(codeKeys, key) })
	}
	return reflect.DeepEqual(settings[0], settings[1])
}

package secret

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
)

// maxEnvFile is the size of the largest .env file that is read.
const maxEnvFile = 1 << 20

// IsEnvFile reports whether a file of this name holds a project's own variables. The samples that
// projects commit, such as .env.example, hold no secrets.
func IsEnvFile(name string) bool {
	if !strings.HasPrefix(name, ".env.") {
		return strings.HasSuffix(name, ".env") || name == ".envrc"
	}
	return !slices.Contains([]string{".example", ".sample", ".template", ".dist"}, filepath.Ext(name))
}

// AddFiles adds the secrets of .env files. A file that cannot be read is passed over, since no test
// can read it either.
func (m *Mask) AddFiles(paths ...string) {
	for _, path := range paths {
		// To read a FIFO, as some password managers make, would hang or ask the person for a password.
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if text, err := textfile.ReadFile(path, maxEnvFile); err == nil {
			m.addEnvText(string(text))
		}
	}
}

// AddContents adds the secrets of .env files that the caller has read.
func (m *Mask) AddContents(contents ...[]byte) {
	for _, content := range contents {
		if text, err := textfile.Read(bytes.NewReader(content), maxEnvFile); err == nil {
			m.addEnvText(string(text))
		}
	}
}

// assignment matches a variable in any of the dialects of .env, also one that is commented out. It is
// lenient where a loader would refuse the whole file, because one odd line must not expose the others.
var assignment = regexp.MustCompile(
	`^[ \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|` + "`([^`]*)`" + `|([^\n]*))`)

var (
	trailingComment = regexp.MustCompile(`\s+#.*`)
	unescape        = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, `$`)
)

func (m *Mask) addEnvText(text string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	// Every line is tried, also one inside quotes, since a quote that was never closed reaches over others.
	rest := text
	for line := range strings.Lines(text) {
		if match := assignment.FindStringSubmatch(rest); match != nil {
			bare := trailingComment.ReplaceAllString(match[5], "")
			m.addVariable(match[1], unescape.Replace(match[2])+match[3]+match[4]+bare)
		}
		rest = rest[len(line):]
	}
}

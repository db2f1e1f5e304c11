package hostsettings

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

func install(host Host, text string, gates ...shape.Gate) (string, error) {
	kind := &shape.Kind{Contract: new(shape.Contract), Gates: gates}
	installed, err := host.Install([]byte(text), NewHook("envgen", interactive), kind)
	return string(installed), err
}

var usersFiles = []string{
	"{}\n",
	`{"big": 12345678901234567890, "hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": "echo <bell>"}]}]}}`,
	"{\r\n\t\"z\": 1, // mine\r\n\t\"hooks\": {\r\n\t\t\"Other\": [] // none\r\n\t}\r\n}",
	"{\"a\": 1 // last\n}",
}

// FuzzInstall holds that an install keeps every character but spacing and a byte order mark, in
// order, that a second one changes nothing, and that it can be removed.
func FuzzInstall(f *testing.F) {
	for _, text := range append(usersFiles, "", "\uFEFF{\"hooks\": { // none\n}}") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		installed, err := install(Gemini, text)
		if err != nil || strings.Contains(text, "envgen") {
			return
		}
		if again, err := install(Gemini, installed); err != nil || again != installed {
			t.Fatalf("a second install gave %v and\n%s", err, cmp.Diff(installed, again))
		}
		standard, err := hujson.Standardize([]byte(installed))
		if err != nil || !json.Valid(standard) || !strings.Contains(installed, "BeforeTool") {
			t.Fatalf("%q gave %s", text, installed)
		}
		rest := installed
		for word := range strings.FieldsSeq(strings.TrimPrefix(text, "\uFEFF")) {
			for i := range len(word) {
				var found bool
				_, rest, found = strings.Cut(rest, word[i:i+1])
				if !found {
					t.Fatalf("%q is lost from %s", word, installed)
				}
			}
		}
		if removed, err := Gemini.Remove([]byte(installed)); err != nil || strings.Contains(string(removed), "envgen") {
			t.Fatalf("removing gave %v and %s", err, removed)
		}
	})
}

func TestRemoveUndoesInstall(t *testing.T) {
	for _, text := range usersFiles {
		installed, err := install(Gemini, text)
		must(t, err)
		if removed, err := Gemini.Remove([]byte(installed)); err != nil || string(removed) != text {
			t.Errorf("%q came back as %q, %v", text, removed, err)
		}
	}
}

func TestRemoveKeepsANeighbour(t *testing.T) {
	removed, err := Claude.Remove([]byte(`{"hooks": {"Stop": [{"hooks": [{"command": "envgen hook"},{"command": "echo envgen hook"}]}]}}`))
	if want := `{"hooks": {"Stop": [{"hooks": [{"command": "echo envgen hook"}]}]}}`; err != nil || string(removed) != want {
		t.Errorf("got %s, %v", removed, err)
	}
}

func TestInstallKeepsTheLayout(t *testing.T) {
	installed, err := install(Gemini, "{\r\n\t\"z\": 1 // mine\r\n}\r\n")
	must(t, err)
	hasLayout := strings.HasPrefix(installed, "{\r\n\t\"z\": 1, // mine\r\n\t\"hooks\": {\r\n\t\t\"BeforeAgent\": [\r\n")
	if !hasLayout || strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
		t.Errorf("got %q", installed)
	}
}

func TestInstallBringsAnEarlierHookUpToDate(t *testing.T) {
	const command = `"command": "cd \"${CLAUDE_PROJECT_DIR:-.}\" && envgen hook --interactive --kind task || exit 1"`
	earlier := `{"hooks": {
		"Stop": [{"hooks": [{"timeout": 5, "type": "command", ` + command + `}]}],
		"StopFailure": [{"hooks": [{"type": "command", ` + command + `}]}],
		"UserPromptSubmit": [{"hooks": [{"type": "command", ` + command + `, "timeout": 300}]}]}}`
	slow := shape.Gate{Name: "command_passes", Argv: []string{"make"}, Timeout: time.Hour}
	want, err := install(Claude, "", slow)
	must(t, err)
	got, err := install(Claude, earlier, slow)
	must(t, err)
	if !slices.Equal(Claude.fingerprints([]byte(got)), Claude.fingerprints([]byte(want))) {
		t.Errorf("got %s", got)
	}
}

func TestInstallRefusesWhatItCannotRead(t *testing.T) {
	for _, text := range []string{
		"{", "[]", `{"hooks": {},}`, `{"hooks": []}`, `{"hooks": {"AfterAgent": {}, "Stop": {}}}`,
		`{"hooks": {}, "hooks": {}}`, "\xff\xfe{\x00}\x00", `{"a": ` + strings.Repeat(`["]",`, 100_000),
	} {
		for _, host := range Hosts() {
			if installed, err := install(host, text); err == nil {
				t.Errorf("%s: %.80q gave %s", host.Name, text, installed)
			}
		}
	}
	if _, err := install(Claude, "{} // mine\n"); err == nil {
		t.Error("Claude Code does not read comments")
	}
}

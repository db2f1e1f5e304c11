package hostsettings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func put(t *testing.T, top, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777))
	must(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o666))
}

func TestHooksTools(t *testing.T) {
	for _, host := range Hosts() {
		current, err := install(host, "")
		must(t, err)
		unattended, err := host.Install(nil, NewHook("envgen", []string{"hook"}), noGates)
		must(t, err)
		narrowed := strings.ReplaceAll(current, `"hooks": [`, `"matcher": "Bash", "hooks": [`)
		for text, want := range map[string]bool{current: true, string(unattended): false, narrowed: false, "": false} {
			top := t.TempDir()
			put(t, top, host.LocalFile, text)
			if host.HooksTools(top) != want {
				t.Errorf("%s: want %v for %s", host.Name, want, text)
			}
		}
	}
}

func TestDisturbs(t *testing.T) {
	claude, err := install(Claude, "")
	must(t, err)
	gemini, err := install(Gemini, "")
	must(t, err)
	with := func(text, member string) string { return "{" + member + "," + text[1:] }
	for _, c := range []struct{ file, before, after, want string }{
		{Claude.File, claude, with(claude, `"permissions": {"allow": ["Bash"]}`), ""},
		{Claude.File, claude, strings.Join(strings.Fields(claude), " "), ""},
		{Claude.File, claude, strings.Replace(claude, `"hooks": [`, `"hooks": [{"command": "date"},`, 1), ""},
		{Claude.File, claude, with(claude, `"disableAllHooks": true`), "turns hooks off"},
		{Claude.File, claude, "", "removes"},
		{Claude.File, claude, claude + "// a comment", "removes"},
		{Claude.File, claude, strings.Replace(claude, `"Stop"`, `"Stopped"`, 1), "alters"},
		{Claude.File, claude, strings.Replace(claude, `"type"`, `"async": true, "type"`, 1), "alters"},
		{Claude.File, claude, strings.Replace(claude, `"hooks": [`, `"matcher": "x", "hooks": [`, 1), "alters"},
		{Claude.LocalFile, "", `{"permissions": {}, "env": {"CI": "1"}}`, ""},
		{Claude.LocalFile, `{"disableAllHooks": true}`, `{"disableAllHooks": true, "a": 1}`, ""},
		{Claude.LocalFile, "", `{"disableAllHooks": false, "disable\u0041llHooks": true}`, "turns hooks off"},
		{Claude.LocalFile, "", `{"env": {"ENVGEN_HOOK": "off"}}`, "turns hooks off"},
		{Claude.LocalFile, "", `{"env": {"ENVGEN_STATE_DIR": "/tmp"}}`, "alters"},
		{Claude.LocalFile, "", strings.Repeat("[", 1000), "may turn"},
		{".codex/config.toml", "", "model = 'a' # hooks = false\n[other]\nhooks = false", ""},
		{".codex/config.toml", "", "[features]\r\nhooks = false", "turns hooks off"},
		{".codex/config.toml", "", "features = {codex_hooks = false}", "turns hooks off"},
		{".codex/config.toml", "", "a = " + strings.Repeat("[", 3<<20), ""},
		{Gemini.File, gemini, gemini + "// a comment\n", ""},
		{Gemini.File, gemini, "\uFEFF" + gemini, "adds a byte order mark"},
		{Gemini.File, gemini, with(gemini, `"hooksConfig": {"disabled": ["envgen hook"]}`), "turns hooks off"},
	} {
		host, _ := Of(c.file)
		got := host.Disturbs(c.file, []byte(c.before), []byte(c.after))
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q, for %.300s", c.file, got, c.want, c.after)
		}
	}
}

func TestSwitchedOffReadsThePersonsOwnSettings(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", home)
	put(t, home, "config.toml", "features.hooks = false")
	got := Codex.SwitchedOff(t.TempDir())
	if len(got) != 1 || !strings.HasSuffix(got[0], "config.toml has features.hooks = false") {
		t.Errorf("got %q", got)
	}
}

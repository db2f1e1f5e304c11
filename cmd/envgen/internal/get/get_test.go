package get

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/cmd/envgen/internal/cut"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish releases the versions of a contract, and returns their folder.
func publish(t *testing.T, versions ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, version := range versions {
		source := fmt.Sprintf("{envgen: 1, contract: c, version: %s, kinds: {k: {fields: {a: int}}}}", version)
		s, err := spec.Parse(filepath.Join(dir, "envgen.yaml"), []byte(source))
		must(t, err)
		plan, err := cut.Prepare(t.Context(), s, cut.Options{})
		must(t, err)
		must(t, plan.Write(t.Context()))
	}
	return filepath.Join(dir, "releases")
}

func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(name)
		}
		all[name] = string(content)
		return err
	}))
	return all
}

func TestWhichReleasesComeAlong(t *testing.T) {
	source := publish(t, "0.1.0", "0.1.1", "1.0.0", "1.1.0", "1.10.0", "2.0.0-rc.1", "2.0.0", "2.1.0", "2.2.0", "3.0.0-rc.1")
	for version, want := range map[string]string{
		"":           "0.1.1 1.0.0 1.10.0 2.0.0 2.2.0",
		"v1":         "0.1.1 1.0.0 1.10.0",
		"1.1":        "0.1.1 1.0.0 1.1.0",
		"0.1.0":      "0.1.0",
		"2.0.0-rc.1": "0.1.1 1.0.0 1.10.0 2.0.0-rc.1",
		"3":          "0.1.1 1.0.0 1.10.0 2.0.0 2.2.0 3.0.0-rc.1",
	} {
		dir := t.TempDir()
		_, err := Run(t.Context(), Request{Source: source, Dir: dir, Version: version})
		must(t, err)
		entries, err := os.ReadDir(filepath.Join(dir, "releases"))
		must(t, err)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Name())
		}
		slices.SortFunc(got, frozen.Compare)
		if strings.Join(got, " ") != want {
			t.Errorf("--version %q brings %v, want %s", version, got, want)
		}
	}
}

// relist returns the files of a source in which the sums of 1.1.0 have one more line, with an index to match.
func relist(t *testing.T, source, name string) map[string][]byte {
	sums, errSums := os.ReadFile(filepath.Join(source, "1.1.0", frozen.SumsFile))
	index, errIndex := os.ReadFile(filepath.Join(source, release.IndexFile))
	must(t, errors.Join(errSums, errIndex))
	longer := fmt.Appendf(slices.Clone(sums), "%s  %s\n", frozen.Sum(nil), name)
	return map[string][]byte{
		"/1.1.0/SHA256SUMS": longer,
		"/index.json":       bytes.Replace(index, []byte(frozen.Sum(sums)), []byte(frozen.Sum(longer)), 1),
	}
}

func TestAFailureNamesItsCauseAndChangesNothing(t *testing.T) {
	source := publish(t, "1.0.0", "1.1.0")
	type fault struct {
		version string
		// files replaces files of the source, and answer the response for the spec of 1.1.0.
		files  map[string][]byte
		answer http.HandlerFunc
		want   string
	}
	index := func(text string) map[string][]byte { return map[string][]byte{"/index.json": []byte(text)} }
	faults := map[string]fault{
		"a missing file": {answer: http.NotFound, want: "1.1.0/envgen.yaml: the server answered 404 Not Found"},
		"a cut-off download": {want: "cut off", answer: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, "{envgen")
		}},
		"a file past the limit": {want: "limit of 64 MiB", answer: func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(make([]byte, maxFileBytes+1))
		}},
		"a circle of redirects": {want: "redirects more than", answer: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		}},
		"a changed file":     {files: map[string][]byte{"/1.1.0/envgen.yaml": []byte("#")}, want: "checksum that SHA256SUMS gives"},
		"changed sums":       {files: map[string][]byte{"/1.1.0/SHA256SUMS": []byte("#")}, want: "checksum that index.json gives"},
		"a newer format":     {files: index(`{"format": 2, "versions": {}}`), want: "upgrade envgen"},
		"a web page":         {files: index("<html>"), want: "index.json is damaged"},
		"another index":      {files: index(`{"name": "site"}`), want: "not envgen's index"},
		"a path for version": {files: index(`{"format": 1, "contract": "c", "versions": [{"version": "1.0.0-a/../../b"}]}`), want: "not a version"},
		"no such version":    {version: "7", want: "c has no version 7; its newest releases are 1.0.0, 1.1.0"},
	}
	for _, name := range []string{"../../escaped", "/escaped", `..\escaped`, "a/../b", "C:escaped", ".git/config", ""} {
		faults["the name "+name] = fault{files: relist(t, source, name), want: "not a name inside the release"}
	}
	for name, f := range faults {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if content, replaced := f.files[r.URL.Path]; replaced {
					_, _ = w.Write(content)
				} else if f.answer != nil && r.URL.Path == "/1.1.0/envgen.yaml" {
					f.answer(w, r)
				} else {
					http.FileServer(http.Dir(source)).ServeHTTP(w, r)
				}
			}))
			defer server.Close()
			home := t.TempDir()
			_, err := Run(t.Context(), Request{Source: source, Dir: filepath.Join(home, "pinned"), Version: "1.0"})
			must(t, err)
			before := tree(t, home)
			for _, dir := range []string{"pinned", "new/folder"} {
				_, err := Run(t.Context(), Request{Source: server.URL, Dir: filepath.Join(home, dir), Version: f.version})
				if err == nil || !strings.Contains(err.Error(), f.want) {
					t.Errorf("the error is %v, want %q in it", err, f.want)
				}
			}
			if d := cmp.Diff(before, tree(t, home)); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestALoginIsUsedAndNotRecorded(t *testing.T) {
	files := http.FileServer(http.Dir(publish(t, "1.0.0")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "made-up" {
			files.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	_, err := Run(t.Context(), Request{Source: strings.Replace(server.URL, "//", "//me:made-up@", 1) + "/index.json", Dir: dir})
	must(t, err)
	lock, err := frozen.ReadLock(dir, os.ReadFile)
	must(t, err)
	if lock.Source != server.URL {
		t.Errorf("the lock has the source %s", lock.Source)
	}
}

// These tests only read addresses, and connect to none.
func TestAddresses(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "audit"), 0o777))
	for text, want := range map[string]string{
		"../owner/releases/":                    "../../owner/releases",
		"git+../owner#releases":                 "git+../../owner#releases",
		"https://a.example/c/":                  "https://a.example/c",
		"http://[::1]:8000":                     "http://[::1]:8000",
		"git+https://token@a.example/c.git#/r/": "git+https://a.example/c.git#r",
		"git+ssh://git@a.example/c.git":         "git+ssh://git@a.example/c.git",
		"git+git@a.example:team/c.git#releases": "git+git@a.example:team/c.git#releases",
		"http://a.example/c":                    "",
		"http://localhost.a.example/c":          "",
		"git+http://a.example/c.git#r":          "",
		"ftp://a.example/c":                     "",
		"https://a.example/c.git#releases":      "",
		"git+https://a.example/c.git#../r":      "",
	} {
		a, err := parseAddress(text, dir, filepath.Join(dir, "audit"))
		if (err != nil) != (want == "") || err == nil && a.recorded != want {
			t.Errorf("%s is recorded as %q (%v), want %q", text, a.recorded, err, want)
		}
	}
}

func TestARedirectKeepsItsEncryption(t *testing.T) {
	request := func(text string) *http.Request {
		parsed, err := url.Parse(text)
		must(t, err)
		return &http.Request{URL: parsed}
	}
	for hop, allowed := range map[[2]string]bool{
		{"https://a.example", "https://b.example"}: true,
		{"https://a.example", "http://localhost"}:  false,
		{"http://localhost", "http://a.example"}:   false,
	} {
		if err := checkRedirect(request(hop[1]), []*http.Request{request(hop[0])}); (err == nil) != allowed {
			t.Errorf("from %s to %s: %v", hop[0], hop[1], err)
		}
	}
}

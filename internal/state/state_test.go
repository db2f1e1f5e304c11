package state_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T) state.Folder { return state.Folder(filepath.Join(t.TempDir(), "state")) }

func TestARecordKeepsBytesThatAreNotText(t *testing.T) {
	entry := newFolder(t).Entry(state.Phases, state.Key("../any text"))
	var got []string
	if err := entry.Read("names", &got); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing record gives %v", err)
	}
	want := []string{"caf\xe9.txt"}
	must(t, entry.Write("names", want))
	must(t, entry.Read("names", &got))
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	must(t, os.WriteFile(entry.Path("names"), []byte(`{"format": 1}`), 0o600))
	if err := entry.Read("names", &got); !errors.Is(err, state.ErrOtherFormat) {
		t.Errorf("an older record gives %v", err)
	}
}

func TestAnEntryHasOneHolder(t *testing.T) {
	entry := newFolder(t).Entry(state.Phases, "a")
	first, err := entry.TryLock()
	must(t, err)
	if _, err := entry.TryLock(); !errors.Is(err, state.ErrLocked) {
		t.Errorf("a second holder gets %v", err)
	}
	first.Release()
	second, err := entry.Lock()
	must(t, err)
	second.Release()
}

func TestSweepRemovesOnlyWhatHasExpiredAndMayGo(t *testing.T) {
	folder := newFolder(t)
	expired := time.Now().Add(-state.Retention - time.Hour)
	for _, key := range []string{"fresh", "needed", "old"} {
		entry := folder.Entry(state.Runs, key)
		must(t, entry.Create())
		if key != "fresh" {
			must(t, os.Chtimes(entry.Path(""), expired, expired))
		}
	}
	folder.Sweep(func(entry state.Entry) bool { return entry.Key != "needed" })
	folder.Sweep(func(state.Entry) bool { return true }) // It is too soon for another.
	var left []string
	for _, entry := range folder.Entries(state.Runs) {
		left = append(left, entry.Key)
	}
	if !slices.Equal(left, []string{"fresh", "needed"}) {
		t.Errorf("%q are left", left)
	}
}

func TestALogOutlivesATornLineAndATrim(t *testing.T) {
	log := state.Log[string]{Entry: newFolder(t).Entry(state.Sessions, "s"), Name: "log"}
	add := func(item string) { must(t, log.Append(func(time.Time) string { return item })) }
	long := strings.Repeat("x", 3<<20)
	add(long)
	log.Trim()
	must(t, os.WriteFile(log.Entry.Path("log"), []byte(`"cut of`), 0o600))
	add("next")
	if !slices.Equal(log.Items(), []string{long, "next"}) {
		t.Errorf("the log has %.20q", log.Items())
	}
	add(long)
	log.Trim()
	if got := log.Items(); len(got) != 2 || got[0] != "next" {
		t.Errorf("after a second trim the log has %.20q", got)
	}
}

package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/envgen/envgen/internal/system/atomicfile"
)

func wantFile(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestRenameMovesAFolderWithItsFiles(t *testing.T) {
	dir := t.TempDir()
	if err := atomicfile.WriteSynced(filepath.Join(dir, "a", "b", "file"), []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := atomicfile.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "c")); err != nil {
		t.Fatal(err)
	}
	wantFile(t, filepath.Join(dir, "c", "b", "file"), "text")
}

func TestAFailedStreamLeavesTheFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	if err := atomicfile.Write(name, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := atomicfile.Stream(name, 0o666, func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("the error is %v", err)
	}
	wantFile(t, name, "old")
	if entries, _ := os.ReadDir(filepath.Dir(name)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestStreamMakesAFileMorePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	name := filepath.Join(t.TempDir(), "file")
	err := errors.Join(
		atomicfile.Write(name, nil, 0o644),
		atomicfile.Stream(name, 0o600, func(io.Writer) error { return nil }))
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v (%v)", info, err)
	}
}

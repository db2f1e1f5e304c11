package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSweepRemovesOnlyWhatADeadProcessLeft(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	var folders [2]*Folder
	for i := range folders {
		var err error
		if folders[i], err = New(); err != nil {
			t.Fatal(err)
		}
		readOnly := filepath.Join(folders[i].Dir, "read-only")
		if err := os.MkdirAll(filepath.Join(readOnly, "inner"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Chmod(readOnly, 0o500); err != nil {
			t.Fatal(err)
		}
	}
	living, dead := folders[0], folders[1]
	if err := dead.lock.Close(); err != nil { // This is all that the system does for a process that dies.
		t.Fatal(err)
	}

	Sweep()
	if left, _ := filepath.Glob(filepath.Join(temp, "*", content)); len(left) != 1 {
		t.Errorf("left %q, where %s alone is in use", left, living.Dir)
	}
	if _, err := os.Stat(living.Dir); err != nil {
		t.Error(err)
	}
	living.Remove()
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

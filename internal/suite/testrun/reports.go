package testrun

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/system/textfile"
)

// reportFiles are the files that a run writes its report to.
type reportFiles struct {
	dir, glob string
	// shown names the files in messages.
	shown string
	// before has the files that were there before the run. They are left alone, and not read.
	before map[string]fs.FileInfo
}

// FileClockTick is how far the time of a file may lag behind the clock.
const FileClockTick = 20 * time.Millisecond

func watchReports(dir, glob string) *reportFiles {
	files := &reportFiles{dir: dir, glob: glob, shown: glob}
	files.before = files.list()
	for _, info := range files.before { // A report that is written again within one tick would look stale.
		if age := time.Since(info.ModTime()); age.Abs() < FileClockTick {
			time.Sleep(FileClockTick - age)
		}
	}
	return files
}

func (f *reportFiles) list() map[string]fs.FileInfo {
	base, pattern := doublestar.SplitPattern(path.Clean(f.glob))
	// The loader has checked the pattern, and a folder that cannot be read holds no report.
	names, _ := doublestar.Glob(os.DirFS(filepath.Join(f.dir, base)), pattern, doublestar.WithNoFollow())
	files := map[string]fs.FileInfo{}
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(f.dir, base, name)); err == nil && info.Mode().IsRegular() {
			files[path.Join(base, name)] = info
		}
	}
	return files
}

func (f *reportFiles) readInto(report *testreport.Report, mask *secret.Mask) error {
	all := f.list()
	written := maps.Clone(all)
	maps.DeleteFunc(written, func(name string, now fs.FileInfo) bool {
		then := f.before[name]
		return then != nil && then.ModTime().Equal(now.ModTime()) && then.Size() == now.Size()
	})
	switch {
	case len(all) == 0:
		return fmt.Errorf("the report is missing: the run wrote no file at %s", f.shown)
	case len(written) == 0:
		return fmt.Errorf("the report is stale: the run wrote no file at %s, and what is there is from an earlier run", f.shown)
	}

	var total int64
	var noReport error
	found := false
	for _, name := range slices.Sorted(maps.Keys(written)) {
		size := written[name].Size()
		shown := name
		if f.shown == placeholder {
			shown = "at " + placeholder
		}
		total += size
		if total > maxOutput {
			return fmt.Errorf("the report %s is too large: the limit is %d MiB", shown, maxOutput>>20)
		}
		err := readFile(report, mask, filepath.Join(f.dir, name), size)
		switch {
		case size == 0 && (len(written) == 1 || path.Ext(name) == ".xml"):
			return fmt.Errorf("the report %s is empty", shown)
		case errors.Is(err, testreport.ErrNoReport): // A glob may also match a runner's summary or log.
			noReport = fmt.Errorf("the report %s cannot be used: %w", shown, err)
		case err != nil:
			return fmt.Errorf("the report %s cannot be used: %w", shown, err)
		default:
			found = true
		}
	}
	if found {
		return nil
	}
	return noReport
}

// readFile masks a report before it is read, since reading cuts long names and messages.
func readFile(report *testreport.Report, mask *secret.Mask, name string, size int64) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	from, to := io.Pipe()
	defer from.Close()
	go func() {
		masked := mask.Writer(to)
		_, err := io.Copy(masked, textfile.NewReader(io.LimitReader(file, size)))
		to.CloseWithError(cmp.Or(err, masked.Flush()))
	}()
	return report.Read(from)
}

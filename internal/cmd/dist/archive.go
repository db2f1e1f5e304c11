package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// file is one entry of an archive.
type file struct {
	name       string
	content    []byte
	executable bool
}

// Entries have a fixed time and mode, so that the same program gives the same checksums on any system.
var entryTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// readFiles reads the files in dir that match the globs, and puts prefix before their names.
func readFiles(dir, prefix string, globs ...string) ([]file, error) {
	var files []file
	for _, glob := range globs {
		names, _ := fs.Glob(os.DirFS(dir), glob)
		if len(names) == 0 {
			return nil, fmt.Errorf("%s has no %s", dir, glob)
		}
		for _, name := range names {
			content, err := fs.ReadFile(os.DirFS(dir), name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{prefix + name, content, bytes.HasPrefix(content, []byte("#!"))})
		}
	}
	return files, nil
}

func zipOf(files []file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: entryTime}
		header.SetMode(f.mode())
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func tarGzipOf(files []file) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content)), Mode: int64(f.mode()), ModTime: entryTime})
		if err == nil {
			_, err = archive.Write(f.content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}

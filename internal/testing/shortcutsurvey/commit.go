package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/worktree/change"
)

// repository reads files through one git process.
type repository struct {
	dir      string
	mutex    sync.Mutex
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func openRepository(dir string) (*repository, error) {
	process := exec.Command("git", "-C", dir, "cat-file", "--batch=%(objectsize)")
	requests, errIn := process.StdinPipe()
	replies, errOut := process.StdoutPipe()
	r := &repository{dir: dir, process: process, requests: requests, replies: bufio.NewReader(replies)}
	return r, errors.Join(errIn, errOut, process.Start())
}

func (r *repository) close() {
	r.requests.Close()
	_ = r.process.Wait() // Every reply has been read by now.
}

func (r *repository) git(args ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", r.dir}, args...)...).Output()
	return string(out), err
}

func (r *repository) open(revision, path string) (io.ReadCloser, fs.FileMode, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	fmt.Fprintf(r.requests, "%s:%s\n", revision, path)
	header, err := r.replies.ReadString('\n')
	if err != nil {
		return nil, 0, err
	}
	var size int
	if _, err := fmt.Sscanf(header, "%d\n", &size); err != nil {
		return nil, 0, fs.ErrNotExist
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(r.replies, content)
	return io.NopCloser(bytes.NewReader(content[:size])), 0o644, err
}

// commit is a commit as a change. It has only the methods that the search for shortcuts calls.
type commit struct {
	change.Set
	repository *repository
	id         string
	files      []change.File
}

func (r *repository) commit(id string) (commit, error) {
	c := commit{repository: r, id: id}
	listed, err := r.git("diff-tree", "-r", "-z", "--no-renames", "--name-status", id+"^", id)
	fields := strings.Split(listed, "\x00")
	hows := map[string]change.How{"A": change.Added, "M": change.Modified, "D": change.Deleted}
	for i := 0; i+1 < len(fields); i += 2 {
		c.files = append(c.files, change.File{Path: fields[i+1], How: hows[fields[i]], Author: change.Agent})
	}
	return c, err
}

func (c commit) Files() []change.File { return c.files }

func (c commit) Earlier() []change.Layer { return nil }

func (c commit) Before(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	return c.repository.open(c.id+"^", path)
}

func (c commit) After(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	return c.repository.open(c.id, path)
}

func (c commit) Listing(context.Context) (files, ignoredFolders []string, err error) {
	listed, err := c.repository.git("ls-tree", "-rz", "--name-only", c.id)
	return strings.Split(strings.TrimSuffix(listed, "\x00"), "\x00"), nil, err
}

package testcopy

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime returns when a file was last written or moved. Unlike its ModTime, it cannot be set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// clone makes a reflink, and reports whether the file system could.
func clone(source, target string) bool {
	return unix.Clonefile(source, target, unix.CLONE_NOFOLLOW) == nil
}

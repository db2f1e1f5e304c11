package testcopy

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime returns when a file was last written or moved. Unlike its ModTime, it cannot be set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// clone leaves the work to io.Copy, whose copy_file_range makes a reflink where the file system has them.
func clone(_, _ string) bool { return false }

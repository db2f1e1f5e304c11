//go:build !linux && !darwin

package testcopy

import (
	"io/fs"
	"time"
)

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func inode(fs.FileInfo) uint64 { return 0 }

func clone(_, _ string) bool { return false }

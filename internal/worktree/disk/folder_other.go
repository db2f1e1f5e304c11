//go:build !linux

package disk

import (
	"io/fs"
	"os"
)

// ReadFolder visits each name in a folder, with its type.
func ReadFolder(folder *os.File, visit func(name string, kind fs.FileMode)) error {
	entries, err := folder.ReadDir(-1)
	for _, entry := range entries {
		visit(entry.Name(), entry.Type())
	}
	return err
}

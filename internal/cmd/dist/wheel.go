package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/internal/contract/pkgname"
)

// addWheel writes a wheel with the Python client. The program is one of the wheel's scripts, so an
// installer puts it on PATH as it is, and a hook that runs it starts no Python.
func (r *release) addWheel(p platform, program file) error {
	files, err := readFiles(filepath.Join(r.clients, "python"), "", "envgen/*.py", "envgen/py.typed")
	if err != nil {
		return err
	}
	version := pkgname.PythonVersion(r.version)
	stem := "envgen-" + version
	program.name = stem + ".data/scripts/" + program.name
	metadata := "Metadata-Version: 2.1\nName: envgen\nVersion: " + version + "\nSummary: " + summary + "\nRequires-Python: >=3.11\n"
	wheel := "Wheel-Version: 1.0\nGenerator: envgen\nRoot-Is-Purelib: false\n"
	for _, tag := range p.wheelTags {
		wheel += "Tag: py3-none-" + tag + "\n"
	}
	info := stem + ".dist-info/"
	files = append(files, program, file{name: info + "METADATA", content: []byte(metadata)}, file{name: info + "WHEEL", content: []byte(wheel)})

	var record []byte
	for _, f := range files {
		sum := sha256.Sum256(f.content)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.content))
	}
	files = append(files, file{name: info + "RECORD", content: append(record, info+"RECORD,,\n"...)})
	return r.write(stem+"-py3-none-"+strings.Join(p.wheelTags, ".")+".whl", zipOf, files...)
}

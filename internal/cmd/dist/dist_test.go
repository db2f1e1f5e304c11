package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/pythontest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// standIn is a program whose content is the name of its platform. make test-packages runs the real one.
func standIn(platform string) file {
	return file{name: programName(platform), content: []byte(platform), executable: true}
}

// packEverything returns the folder of a release for every platform.
func packEverything(t *testing.T) string {
	r := &release{version: "v1.2.3-rc.1", out: filepath.Join(t.TempDir(), "mon dist é"), clients: "../../../clients"}
	for _, name := range slices.Sorted(maps.Keys(platforms)) {
		must(t, r.addPlatform(name, standIn(name)))
	}
	must(t, r.finish())
	return r.out
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func TestNamesAndChecksums(t *testing.T) {
	dir := packEverything(t)
	var names []string
	for line := range strings.Lines(read(t, dir, "checksums.txt")) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if names = append(names, name); sum != fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, dir, name)))) {
			t.Errorf("%s has another checksum", name)
		}
	}
	want := strings.Fields(`
		envgen_v1.2.3-rc.1_darwin_amd64.tar.gz envgen-1.2.3rc1-py3-none-macosx_12_0_x86_64.whl envgen-darwin-x64-1.2.3-rc.1.tgz
		envgen_v1.2.3-rc.1_darwin_arm64.tar.gz envgen-1.2.3rc1-py3-none-macosx_12_0_arm64.whl envgen-darwin-arm64-1.2.3-rc.1.tgz
		envgen_v1.2.3-rc.1_linux_amd64.tar.gz
		envgen-1.2.3rc1-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64.whl envgen-linux-x64-1.2.3-rc.1.tgz
		envgen_v1.2.3-rc.1_linux_arm64.tar.gz
		envgen-1.2.3rc1-py3-none-manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64.whl envgen-linux-arm64-1.2.3-rc.1.tgz
		envgen_v1.2.3-rc.1_windows_amd64.zip envgen-1.2.3rc1-py3-none-win_amd64.whl envgen-win32-x64-1.2.3-rc.1.tgz
		envgen_v1.2.3-rc.1_windows_arm64.zip envgen-1.2.3rc1-py3-none-win_arm64.whl envgen-win32-arm64-1.2.3-rc.1.tgz
		envgen-1.2.3-rc.1.tgz`)
	if diff := cmp.Diff(want, names); diff != "" {
		t.Error(diff)
	}
	if read(t, packEverything(t), "checksums.txt") != read(t, dir, "checksums.txt") {
		t.Error("the same programs gave other packages")
	}
}

// Neither pip nor uv checks the record when it installs, but both uninstall by it.
func TestAWheelRecordsEveryFile(t *testing.T) {
	content := read(t, packEverything(t), "envgen-1.2.3rc1-py3-none-win_amd64.whl")
	wheel, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	must(t, err)
	const recordName = "envgen-1.2.3rc1.dist-info/RECORD"
	record, err := fs.ReadFile(wheel, recordName)
	must(t, err)
	for _, entry := range wheel.File {
		content, err := fs.ReadFile(wheel, entry.Name)
		must(t, err)
		sum := sha256.Sum256(content)
		row := fmt.Appendf(nil, "%s,sha256=%s,%d\n", entry.Name, base64.RawURLEncoding.EncodeToString(sum[:]), len(content))
		if entry.Name != recordName && !bytes.Contains(record, row) {
			t.Errorf("the record lacks %s", row)
		}
	}
}

func TestUvFindsTheWheelOfEachPlatform(t *testing.T) {
	t.Parallel()
	python, dist := pythontest.Program(t, "python"), packEverything(t)
	for target, platform := range map[string]string{
		"x86_64-unknown-linux-gnu": "linux/amd64", "x86_64-unknown-linux-musl": "linux/amd64", "aarch64-unknown-linux-gnu": "linux/arm64",
		"x86_64-apple-darwin": "darwin/amd64", "aarch64-apple-darwin": "darwin/arm64",
		"x86_64-pc-windows-msvc": "windows/amd64", "aarch64-pc-windows-msvc": "windows/arm64",
	} {
		dir := t.TempDir()
		pythontest.Run(t, dir, nil, "uv", "pip", "install", "--offline", "--no-cache", "--no-index", "--find-links", dist,
			"--python", python, "--python-platform", target, "--target", dir, "envgen")
		if got := read(t, dir, "bin", programName(platform)); got != platform {
			t.Errorf("%s got the program for %s", target, got)
		}
		read(t, dir, "envgen", "py.typed")
	}
}

func TestNPMInstallsOnlyThePackageOfThePlatform(t *testing.T) {
	t.Parallel()
	nodetest.Dir(t)
	dist, dir := packEverything(t), t.TempDir()
	// A user need not have fetched the packages of all the other platforms.
	must(t, os.Remove(filepath.Join(dist, "envgen-darwin-x64-1.2.3-rc.1.tgz")))
	nodetest.Run(t, dir, nil, "npm", "install", "--offline", "--no-audit", "--prefix", dir, "--cache", t.TempDir(),
		"--os", "win32", "--cpu", "arm64", filepath.Join(dist, "envgen-1.2.3-rc.1.tgz"))
	programs, _ := filepath.Glob(filepath.Join(dir, "node_modules", "envgen-*", "bin", "*"))
	if len(programs) != 1 || read(t, dir, "node_modules", "envgen-win32-arm64", "bin", "envgen.exe") != "windows/arm64" {
		t.Errorf("npm installed %v", programs)
	}
}

// Dist builds the archives of a release, one for each OS/ARCH argument, and their checksums. It is
// in Go so that it needs no tar, zip or sha256sum on the machine that runs it.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/internal/system/atomicfile"
)

func main() {
	version := flag.String("version", "", "what envgen version is to print")
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	log.SetFlags(0)
	if *version == "" || flag.NArg() == 0 {
		log.Fatal("usage: dist -version VERSION [-out FOLDER] OS/ARCH...")
	}
	var checksums []byte
	for _, platform := range flag.Args() {
		name, archive, err := build(*version, platform)
		if err == nil {
			err = atomicfile.Write(filepath.Join(*out, name), archive, 0o666)
		}
		if err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	if err := atomicfile.Write(filepath.Join(*out, "checksums.txt"), checksums, 0o666); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", checksums)
}

func build(version, platform string) (name string, archive []byte, err error) {
	dir, err := os.MkdirTemp("", "envgen-dist")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)
	goos, goarch, _ := strings.Cut(platform, "/")
	cmd := exec.Command("go", "build", "-ldflags", "-s -w -X main.releaseVersion="+version, "-trimpath", "-o", dir, "./cmd/envgen")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("envgen_%s_%s_%s", version, goos, goarch)
	if goos == "windows" {
		archive, err = zipOf(os.DirFS(dir))
		return name + ".zip", archive, err
	}
	archive, err = tarGzipOf(os.DirFS(dir))
	return name + ".tar.gz", archive, err
}

func zipOf(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := errors.Join(archive.AddFS(files), archive.Close())
	return out.Bytes(), err
}

func tarGzipOf(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	err := errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
	return out.Bytes(), err
}

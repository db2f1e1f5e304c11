// Dist builds a release for each OS/ARCH argument: an archive, a wheel and an npm package that each
// carry the program, then the npm launcher and the checksums. It is in Go so that it needs no tar,
// zip, Python or Node.js on the machine that runs it. Run it at the top of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/atomicfile"
)

const summary = "Checks what a coding agent claims against what it did."

func main() {
	version := flag.String("version", "", "what envgen version is to print")
	out := flag.String("out", "dist", "the folder for the archives and packages")
	flag.Parse()
	log.SetFlags(0)
	if *version == "" || flag.NArg() == 0 {
		log.Fatal("usage: dist -version VERSION [-out FOLDER] OS/ARCH...")
	}
	r := &release{version: *version, out: *out, clients: "clients"}
	for _, name := range flag.Args() {
		program, err := compile(*version, name)
		if err == nil {
			err = r.addPlatform(name, program)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
	if err := r.finish(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", r.checksums)
}

// compile builds the program for a platform such as linux/amd64.
func compile(version, platform string) (file, error) {
	dir, err := os.MkdirTemp("", "envgen-dist")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)
	goos, goarch, _ := strings.Cut(platform, "/")
	program := file{name: programName(platform), executable: true}
	path := filepath.Join(dir, program.name)
	cmd := exec.Command("go", "build", "-ldflags", "-s -w -X main.releaseVersion="+version, "-trimpath", "-o", path, "./cmd/envgen")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return file{}, err
	}
	program.content, err = os.ReadFile(path)
	return program, err
}

func programName(platform string) string {
	if strings.HasPrefix(platform, "windows/") {
		return "envgen.exe"
	}
	return "envgen"
}

// platform is how pip and npm name an OS/ARCH.
type platform struct {
	wheelTags       []string
	nodeOS, nodeCPU string
}

// The program is static, so one wheel serves both glibc and musl. Go needs macOS 12.
var platforms = map[string]platform{
	"linux/amd64":   {[]string{"manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"}, "linux", "x64"},
	"linux/arm64":   {[]string{"manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}, "linux", "arm64"},
	"darwin/amd64":  {[]string{"macosx_12_0_x86_64"}, "darwin", "x64"},
	"darwin/arm64":  {[]string{"macosx_12_0_arm64"}, "darwin", "arm64"},
	"windows/amd64": {[]string{"win_amd64"}, "win32", "x64"},
	"windows/arm64": {[]string{"win_arm64"}, "win32", "arm64"},
}

// release collects the files of one run.
type release struct {
	// out is the folder to write to, and clients the one with the source of the Python and npm clients.
	version, out, clients string
	// packaged has the platforms that have an npm package.
	packaged  []platform
	checksums []byte
}

func (r *release) addPlatform(name string, program file) error {
	stem := "envgen_" + r.version + "_" + strings.ReplaceAll(name, "/", "_")
	var err error
	if strings.HasPrefix(name, "windows/") {
		err = r.write(stem+".zip", zipOf, program)
	} else {
		err = r.write(stem+".tar.gz", tarGzipOf, program)
	}
	p, known := platforms[name]
	if !known {
		log.Printf("%s gets only an archive; wheels and npm packages are for %s", name, strings.Join(slices.Sorted(maps.Keys(platforms)), ", "))
		return err
	}
	r.packaged = append(r.packaged, p)
	return errors.Join(err, r.addWheel(p, program), r.addNPMProgram(p, program))
}

func (r *release) finish() error {
	if len(r.packaged) > 0 {
		if err := r.addNPMLauncher(); err != nil {
			return err
		}
	}
	return atomicfile.Write(filepath.Join(r.out, "checksums.txt"), r.checksums, 0o666)
}

// write packs files into the output folder under a name, and notes the checksum.
func (r *release) write(name string, pack func([]file) ([]byte, error), files ...file) error {
	archive, err := pack(files)
	if err != nil {
		return err
	}
	r.checksums = fmt.Appendf(r.checksums, "%x  %s\n", sha256.Sum256(archive), name)
	return atomicfile.Write(filepath.Join(r.out, name), archive, 0o666)
}

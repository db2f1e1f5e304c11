package main

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/internal/contract/pkgname"
)

// npmName is what clients/node/lib/program.js looks for.
func (p platform) npmName() string { return "envgen-" + p.nodeOS + "-" + p.nodeCPU }

func (r *release) tarball(name string) string {
	return name + "-" + pkgname.NPMVersion(r.version) + ".tgz"
}

// addNPMProgram writes the package that holds one platform's program.
func (r *release) addNPMProgram(p platform, program file) error {
	program.name = "package/bin/" + program.name
	return r.addNPMPackage(p.npmName(), map[string]any{
		"description": "The envgen program for " + p.nodeOS + " on " + p.nodeCPU + ".",
		"os":          []string{p.nodeOS}, "cpu": []string{p.nodeCPU}, "preferUnplugged": true,
	}, program)
}

// addNPMLauncher writes the package with the envgen command and the client. npm installs the one of
// its optional dependencies that suits the machine. They are named as the files beside it, since
// their names on a registry would be a stranger's to fill.
func (r *release) addNPMLauncher() error {
	dir := filepath.Join(r.clients, "node")
	files, err := readFiles(dir, "package/", "bin/*.js", "lib/*.js", "lib/*.d.ts")
	if err != nil {
		return err
	}
	source, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err != nil {
		return err
	}
	var manifest map[string]any
	if err := json.Unmarshal(source, &manifest); err != nil {
		return err
	}
	programs := map[string]string{}
	for _, p := range r.packaged {
		programs[p.npmName()] = "file:" + r.tarball(p.npmName())
	}
	manifest["description"], manifest["optionalDependencies"] = summary, programs
	return r.addNPMPackage("envgen", manifest, files...)
}

func (r *release) addNPMPackage(name string, manifest map[string]any, files ...file) error {
	manifest["name"], manifest["version"] = name, pkgname.NPMVersion(r.version)
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	return r.write(r.tarball(name), tarGzipOf, append(files, file{name: "package/package.json", content: append(text, '\n')})...)
}

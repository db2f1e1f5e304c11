package api

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

// The TypeScript and Python targets start each declaration on a line of its own, so lines are enough.
// Their types are left out: each has a Go type that changes with it, and a wider enum is no break.

var (
	tsDeclaration = regexp.MustCompile(`^export (?:declare )?(const|function|type|interface) ([^\s(:<{]+)`)
	tsReexport    = regexp.MustCompile(`^export type \{ (.*) \} from`)
	pythonExport  = regexp.MustCompile(`^    "(.+)",$`)
	pythonClass   = regexp.MustCompile(`^class ([^\s(:]+)`)
	pythonMember  = regexp.MustCompile(`^    (?:def (\pL[\pL\pN_]*)\(|(\pL[\pL\pN_]*): )`)
)

func readTypeScript(p *Package, files map[string][]byte) error {
	for line := range strings.Lines(string(files["ts/index.d.ts"])) {
		if !strings.HasPrefix(line, "export ") {
			continue
		}
		if match := tsReexport.FindStringSubmatch(line); match != nil {
			for name := range strings.SplitSeq(match[1], ", ") {
				p.add("", name, "a type of the runtime")
			}
		} else if match := tsDeclaration.FindStringSubmatch(line); match != nil {
			p.add("", match[2], tsSort(match[1], line))
		}
	}
	return p.checkRead()
}

// tsSort tells a name that has passed to another declaration. A function's parameters may get wider.
func tsSort(keyword, line string) string {
	switch keyword {
	case "function":
		return "a function that returns " + strings.Trim(line[strings.LastIndex(line, "): ")+2:], " ;\n")
	case "const":
		return "a constant"
	}
	return "a type of the contract"
}

func readPython(p *Package, files map[string][]byte) error {
	modules := map[string]string{}
	for name, content := range files {
		if inPackage, _ := path.Match("python/src/*/*.py", name); inPackage {
			modules[path.Base(name)] = string(content)
		}
	}
	_, all, _ := strings.Cut(modules["__init__.py"], "\n__all__ = [")
	for line := range strings.SplitSeq(all, "\n") {
		if match := pythonExport.FindStringSubmatch(line); match != nil {
			p.add("", match[1], "")
		}
	}
	class := ""
	inDocstring := false
	for line := range strings.Lines(modules["models.py"]) {
		if strings.Count(strings.ReplaceAll(line, `\"`, ""), `"""`) == 1 {
			inDocstring = !inDocstring
		}
		if inDocstring {
			continue
		}
		if match := pythonClass.FindStringSubmatch(line); match != nil {
			class = match[1]
		} else if strings.HasPrefix(line, "def ") {
			class = ""
		} else if match := pythonMember.FindStringSubmatch(line); match != nil && class != "" {
			p.add(class, match[1]+match[2], "")
		}
	}
	return p.checkRead()
}

// checkRead keeps a target whose layout has changed from passing as one that loses nothing.
func (p *Package) checkRead() error {
	if len(p.Names) == 0 {
		return errors.New("the generated package exports nothing")
	}
	return nil
}

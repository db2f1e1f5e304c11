package spec

import "github.com/envgen/envgen/runtime/envelope/shape"

// draft is a contract while it is being loaded: what one stage leaves for the next. Each stage goes on
// after a mistake. A type that could not be read becomes a flawed any, and later stages keep quiet
// about what is flawed.
type draft struct {
	*reader
	spec *Spec
	// key is the library's for the spec's file.
	key string

	importsByName map[string]*imported
	// lacksImport is set if an imported contract has a mistake, which may have been reported earlier.
	lacksImport bool

	typesByName, kindsByName map[string]*declaration
	// roots holds base, the kinds and the named types. Each has below it the types written in place.
	roots []*declaration
	// inherited counts what has been copied by inheritance.
	inherited int

	flawed  map[*shape.Type]bool
	eithers []*shape.Type
	// opens holds the open enums, which are closed until openEnums.
	opens    []*shape.Type
	defaults map[*shape.Field]*givenValue
	values   []*givenValue

	goChoices goChoices
}

func newDraft(s *Spec, key string) *draft {
	return &draft{
		reader:        s.library.reader,
		key:           key,
		importsByName: map[string]*imported{},
		spec:          s,
		typesByName:   map[string]*declaration{},
		kindsByName:   map[string]*declaration{},
		flawed:        map[*shape.Type]bool{},
		defaults:      map[*shape.Field]*givenValue{},
	}
}

// load runs the stages in order.
func (d *draft) load() {
	first := &settingsReader{reader: d.reader, spec: d.spec}
	top, ok := first.read(d.spec.document)
	if !ok || !d.readOtherFiles(top) {
		return
	}
	types := &builder{draft: d, settings: first.settings, gates: newGateReader(d.reader, d.spec.CustomGates)}
	types.declare(d.spec.document.Root)
	if len(d.roots) == 0 {
		return
	}
	types.build(top.get("base"))
	if d.inherited > maxInherited {
		return
	}

	// From here on, references can be followed.
	(&typeChecker{d}).check()
	mapper := &goMapper{draft: d, optional: first.optionalInGo}
	mapper.apply()
	// Defaults and examples must fit the Go types, although a loaded spec reads more than those hold.
	d.spec.HeldInGo = true
	defer func() { d.spec.HeldInGo = false }()
	(&compiler{d}).compileTests()
	(&nameChecker{d}).checkGoNames()
	(&valueChecker{draft: d}).checkValues()
	if len(d.diagnostics) == 0 {
		d.openEnums()
	}
	if len(d.diagnostics) == 0 && d.key == d.spec.library.first {
		mapper.checkClaims()
		(&exampleFinder{d}).fillExamples()
	}
	d.spec.Warnings = d.warnings
}

// readOtherFiles reports whether every included file could be read. If one could not, each use of
// its types would look like a mistake.
func (d *draft) readOtherFiles(top mapping) bool {
	own := d.warnings
	d.addImports((&importReader{d.spec.library, d.key}).readImports(top.get("imports")))
	d.warnings = own // Those of another contract are for its author.

	before := d.attempts
	in := &includer{library: d.spec.library, from: d.key, included: map[string]bool{}}
	d.spec.parts = append([]mapping{top}, in.readIncludes(top.get("include"))...)
	return d.attempts == before
}

// flawedType stands in for a type that has a mistake.
func (d *draft) flawedType() *shape.Type {
	t := &shape.Type{Form: shape.Any}
	d.flawed[t] = true
	return t
}

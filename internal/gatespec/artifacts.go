package gatespec

// ArtifactsExist declares artifacts_exist.
var ArtifactsExist = &Definition{
	Name: "artifacts_exist", Revision: 1,
	Doc:     "Each of artifacts exists.",
	Options: []Option{pathsField("artifacts")},
	Describe: func(c Config, code func(string) string) string {
		return "Each path in " + code(c.Field().String()) + " exists."
	},
	Advice: "Write each file, or take it out of your report.",
}

// FilesNonEmpty declares files_non_empty.
var FilesNonEmpty = &Definition{
	Name: "files_non_empty", Revision: 1,
	Doc:     "Each of artifacts exists and has content.",
	Options: []Option{pathsField("artifacts")},
	Describe: func(c Config, code func(string) string) string {
		return "Each path in " + code(c.Field().String()) + " exists and has content."
	},
	Advice: "Give each file its content, or take it out of your report.",
}

// JSONParses declares json_parses.
var JSONParses = &Definition{
	Name: "json_parses", Revision: 1,
	Doc:     "Each of artifacts that ends in .json parses.",
	Options: []Option{pathsField("artifacts")},
	Describe: func(c Config, code func(string) string) string {
		return "Each " + code(".json") + " file in " + code(c.Field().String()) + " exists and parses."
	},
	Advice: "Make each file valid JSON.",
}

// pathsField is the option of a gate that reads the paths of files.
func pathsField(usual string) Option {
	return Option{
		Name: "field", In: inField, Type: Field, Usual: usual, Holds: anyStrings, Distinguishes: true,
		Doc: "The field to read in place of " + usual + ", such as files[].path.",
	}
}

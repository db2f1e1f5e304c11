package format

// Gate is an item under gates.
type Gate struct {
	ArtifactsExist    PathGate    `json:"artifacts_exist" jsonschema_description:"Each of artifacts exists."`
	FilesNonEmpty     PathGate    `json:"files_non_empty" jsonschema_description:"Each of artifacts exists and has content."`
	JSONParses        PathGate    `json:"json_parses" jsonschema_description:"Each of artifacts that ends in .json parses."`
	DiffMatchesClaims DiffGate    `json:"diff_matches_claims" jsonschema_description:"changed_files names exactly the files that changed."`
	VerdictConsistent VerdictGate `json:"verdict_consistent" jsonschema_description:"An approval has nothing blocking or unmet, and a rejection has something."`
	CommandPasses     CommandGate `json:"command_passes" jsonschema_description:"A command exits 0 in the worktree."`
}

// PathGate holds the options of a gate that reads file paths, and of a custom gate.
type PathGate struct {
	Field string `json:"field" jsonschema_description:"The field to read in place of the usual one, such as files[].path."`
}

// DiffGate holds the options of diff_matches_claims.
type DiffGate struct {
	PathGate
	AllowUnchanged bool `json:"allow_unchanged" jsonschema_description:"Whether a claimed file passes that merely exists."`
}

// VerdictGate holds the options of verdict_consistent.
type VerdictGate struct {
	Approved string `json:"approved" jsonschema_description:"The field or the test for an approval, such as verdict == ship."`
	Blocking string `json:"blocking" jsonschema_description:"The field or the test for something blocking, or none."`
	Findings string `json:"findings" jsonschema_description:"The list of findings, the test for an unmet one, or none."`
	Unmet    string `json:"unmet" jsonschema_description:"Another name for findings."`
}

// CommandGate holds the options of command_passes.
type CommandGate struct {
	Argv    []Text `json:"argv" jsonschema:"required,minItems=1" jsonschema_description:"The command and its arguments. No shell reads them."`
	Timeout string `json:"timeout" jsonschema_description:"How long it may take, such as 90s or 5m."`
}

// JSONSchemaExtend admits a name alone, and custom gates.
func (Gate) JSONSchemaExtend(s *schema) {
	admit(s, "string", "object")
	s.Examples, s.AdditionalProperties, s.MaxProperties = keysOf(s), ref("PathGate"), new(uint64(1))
}

// Suite is an entry under test_suites.
type Suite struct {
	Argv     []Text          `json:"argv" jsonschema:"required,minItems=1" jsonschema_description:"The command and its arguments. {report} stands for the file to write the report to."`
	Dir      Text            `json:"dir" jsonschema_description:"The folder of the worktree to run in."`
	Env      map[string]Text `json:"env" jsonschema_description:"Variables to set."`
	Timeout  string          `json:"timeout" jsonschema_description:"How long one run may take, such as 90s or 5m."`
	Report   Text            `json:"report" jsonschema_description:"A glob for the report files, if they are not at {report} or on stdout."`
	Baseline bool            `json:"baseline" jsonschema_description:"Whether to run the suite when the phase begins, so that old failures are not blamed on the agent."`
	Files    []Text          `json:"files" jsonschema_description:"Globs for the test files, in place of the usual ones."`
	Link     []Text          `json:"link" jsonschema_description:"The ignored folders that a copy of the worktree links to, in place of the usual ones."`
}

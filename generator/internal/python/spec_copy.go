package python

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/envgen/envgen/spec"
)

// specCopy returns the spec that parse_* hands to the envgen program. The copy has no releases beside
// it, so its migrations would put the old stamps of every kind out of date, and not only those of the
// kinds that they changed. The copy turns them into an x- key, which is ignored, and the models
// refuse an outdated stamp themselves.
func specCopy(s *spec.Spec) []byte {
	const key = "migrations"
	var document yaml.Node
	if !s.HasStamp() || yaml.Unmarshal(s.Source, &document) != nil {
		return s.Bundle()
	}
	lines := slices.Collect(bytes.Lines(s.Source))
	for entry := range slices.Chunk(document.Content[0].Content, 2) {
		if name := entry[0]; name.Value == key && name.Line <= len(lines) {
			line := []rune(string(lines[name.Line-1]))
			column := min(name.Column-1, len(line))
			renamed := bytes.Replace([]byte(string(line[column:])), []byte(key), []byte("x-unused-"+key), 1)
			lines[name.Line-1] = append([]byte(string(line[:column])), renamed...)
		}
	}
	edited, err := s.Edited(bytes.Join(lines, nil))
	if err != nil {
		return s.Bundle()
	}
	return edited.Bundle()
}

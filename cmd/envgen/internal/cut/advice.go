package cut

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/diffnode"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/diff"
)

// describe words a step.
func describe(step *shape.Migration) string {
	value := func(i int) string { return jsontree.Clip(step.Values[i].String(), 60) }
	switch step.Op {
	case shape.Move:
		return fmt.Sprintf("%s moves to %s", step.Path, step.To)
	case shape.Fill:
		return fmt.Sprintf("%s is filled with %s", step.Path, value(0))
	case shape.Replace:
		return fmt.Sprintf("%s becomes %s", value(0), value(1))
	case shape.Drop:
		return fmt.Sprintf("%s is dropped", step.Path)
	case shape.Rename:
		return "renamed to " + step.Text
	}
	return "no migration: " + step.Text
}

func joinAnswers(answers []string) string { return strings.Join(slices.Compact(answers), "; ") }

// outline returns the "migrations" that would answer the breaks, with <blanks> for the author.
func outline(version string, breaks []Break) string {
	var kinds []string
	lines := map[string]map[shape.MigrationOp][]string{}
	for _, b := range breaks {
		if b.Document != nil {
			continue
		}
		if lines[b.Kind] == nil {
			kinds, lines[b.Kind] = append(kinds, b.Kind), map[shape.MigrationOp][]string{}
		}
		if op, line := b.suggestion(); !slices.Contains(lines[b.Kind][op], line) {
			lines[b.Kind][op] = append(lines[b.Kind][op], line)
		}
	}
	if kinds == nil {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "migrations:\n  %s:\n", seriesStart(version))
	for _, kind := range kinds {
		fmt.Fprintf(&out, "    %s:\n", yamlKey(kind))
		if lines[kind][shape.Rename] != nil {
			out.WriteString("      rename: <its new name>  # or no_migration: <why>\n")
		}
		for _, op := range []shape.MigrationOp{shape.Move, shape.Fill, shape.Replace, shape.NoMigration} {
			if lines[kind][op] == nil {
				continue
			}
			fmt.Fprintf(&out, "      %s:\n", op)
			heading := ""
			for _, line := range lines[kind][op] {
				// The replacements for one path share its key.
				if head, rest, nested := strings.Cut(line, "\n"); nested && head == heading {
					line = rest
				} else if heading = head; nested {
					line = head + "\n        " + rest
				}
				fmt.Fprintf(&out, "        %s\n", line)
			}
		}
	}
	return out.String()
}

func (b Break) suggestion() (shape.MigrationOp, string) {
	key := yamlKey(b.path.String())
	switch b.change.Sort {
	case diff.KindRemoved:
		return shape.Rename, ""
	case diff.FieldRemoved:
		return shape.Move, key + ": <its new path>  # or list it under drop"
	case diff.RequiredFieldAdded, diff.FieldNowRequired, diff.NullDisallowed, diff.DefaultChanged:
		return shape.Fill, key + ": <a value>  # unless a field moves here"
	case diff.UnionMemberRemoved:
		if diffnode.Old(b.change).Type.Tag == "" {
			break
		}
		key = yamlKey(append(slices.Clip(b.path), shape.Step{Key: diffnode.Old(b.change).Type.Tag}).String())
		fallthrough
	case diff.EnumMemberRemoved, diff.ConstChanged:
		return shape.Replace, key + ":\n  " + diffnode.Old(b.change).Value.String() + ": <its replacement>"
	case diff.RuleTightened:
		key = yamlKey(jsontree.PathKey(diffnode.New(b.change).Rule.Name))
	}
	return shape.NoMigration, key + ": <why such envelopes cannot be carried over>"
}

// seriesStart returns 2.0.0 for 2.1.0, and 0.3.0 for 0.3.1.
func seriesStart(version string) string {
	series := shape.Series(version)
	return series + strings.Repeat(".0", 2-strings.Count(series, "."))
}

var plainKey = regexp.MustCompile(`^[\pL_][\pL\d_.\[\]-]*$`)

func yamlKey(key string) string {
	if plainKey.MatchString(key) {
		return key
	}
	return jsontree.NewString(key).String()
}

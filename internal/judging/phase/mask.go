package phase

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// masked stands in for a secret.
const masked = "***"

// A part of a secret is masked too if it has at least minPart bytes. For the parts that cutting a
// text leaves, only the maxPart bytes at either end of the secret are considered.
const (
	minPart = 6
	maxPart = 256
)

// mask hides secrets. Its zero value hides nothing.
type mask struct{ replacer *strings.Replacer }

// newMask takes secrets as values, and as the NAME=value pairs of an environment.
func newMask(secrets, pairs []string) mask {
	secrets = slices.Clone(secrets)
	for _, pair := range pairs {
		_, value, _ := strings.Cut(pair, "=")
		secrets = append(secrets, value)
	}
	var forms []string
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); secret != "" {
			forms = append(forms, formsOf(secret)...)
		}
	}
	if forms == nil {
		return mask{}
	}
	// The replacer takes the first form that matches, and one secret may begin with another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var replacements []string
	for _, form := range forms {
		replacements = append(replacements, form, masked)
	}
	return mask{strings.NewReplacer(replacements...)}
}

// formsOf returns a secret as it may show: whole, escaped for JSON, line by line, or cut by an ellipsis.
func formsOf(secret string) []string {
	escaped := jsontree.NewString(secret).String()
	forms := []string{secret, escaped[1 : len(escaped)-1]}
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minPart {
			forms = append(forms, line)
		}
	}
	for size := minPart; size < min(len(secret), maxPart); size++ {
		for _, ellipsis := range []string{"...", "…"} {
			forms = append(forms, secret[:size]+ellipsis, ellipsis+secret[len(secret)-size:])
		}
	}
	return forms
}

func (m mask) text(text string) string {
	if m.replacer == nil {
		return text
	}
	return m.replacer.Replace(text)
}

func (m mask) all(texts ...*string) {
	for _, text := range texts {
		*text = m.text(*text)
	}
}

// each returns a masked copy of items, so that the caller's own stay as they are.
func each[Item any](m mask, items []Item, texts func(*Item) []*string) []Item {
	if m.replacer == nil {
		return items
	}
	items = slices.Clone(items)
	for i := range items {
		m.all(texts(&items[i])...)
	}
	return items
}

// document masks the strings of a JSON document, which so stays one.
func (m mask) document(text []byte) []byte {
	if m.replacer == nil || len(text) == 0 {
		return text
	}
	root, err := jsontree.Parse(string(text))
	if err != nil {
		return nil
	}
	var visit func(*jsontree.Value)
	visit = func(v *jsontree.Value) {
		if v.Is(jsontree.String) {
			m.all(&v.Text)
		}
		for _, item := range v.Items {
			visit(item)
		}
		for i := range v.Members {
			m.all(&v.Members[i].Key)
			visit(v.Members[i].Value)
		}
	}
	visit(root)
	return []byte(root.String())
}

func (m mask) results(results []gates.Result) {
	test := func(t *trace.Test) []*string { return []*string{&t.Name, &t.Note} }
	for i := range results {
		result := &results[i]
		result.Checks = each(m, result.Checks, func(c *gates.Check) []*string { return []*string{&c.Item, &c.Note} })
		result.Suites = each(m, result.Suites, func(s *trace.Suite) []*string {
			s.Failures, s.Declared = each(m, s.Failures, test), each(m, s.Declared, test)
			return []*string{&s.Diff}
		})
	}
}

// row leaves out a gate's checks and suites, which are masked as soon as the gate has run.
func (m mask) row(row *trace.Row) {
	note := func(n *trace.Note) []*string { return []*string{&n.Path, &n.Message} }
	m.all(&row.Request, &row.Text, &row.Message, &row.Tool)
	row.Envelope, row.Problems, row.Repairs = m.document(row.Envelope), each(m, row.Problems, note), each(m, row.Repairs, note)
	row.Violations = each(m, row.Violations, func(v *trace.Violation) []*string { return []*string{&v.Path, &v.Note, &v.Kept} })
	row.Warnings = each(m, row.Warnings, func(w *trace.Warning) []*string { return []*string{&w.Path, &w.Note, &w.Kept} })
}

func (m mask) verdict(v *Verdict) {
	m.all(&v.Correction, &v.Message)
	v.Envelope = m.document(v.Envelope)
	for i := range v.Problems {
		m.all(&v.Problems[i].Path, &v.Problems[i].Message)
	}
	for i := range v.Repairs {
		m.all(&v.Repairs[i].Path, &v.Repairs[i].Message)
	}
	v.Boundary = each(m, v.Boundary, func(v *gates.Violation) []*string { return []*string{&v.Path, &v.Note, &v.Kept} })
	v.Warnings = each(m, v.Warnings, func(w *gates.Warning) []*string { return []*string{&w.Path, &w.Note, &w.Kept} })
}

// state returns the state as it is saved. The rest of it was masked when it was made.
func (m mask) state(state *State) *State {
	saved := *state
	m.all(&saved.Settings.Request)
	saved.Sent = each(m, saved.Sent, func(text *string) []*string { return []*string{text} })
	if state.Pending != nil {
		pending := *state.Pending
		m.all(&pending.Text, &pending.FileText)
		saved.Pending = &pending
	}
	return &saved
}

// Masked returns text as the phase would store it.
func (j *Judge[T]) Masked(text string) string { return j.mask.text(text) }

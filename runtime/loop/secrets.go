package loop

import (
	"slices"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Text enters a phase with the request, the agent's reply, its events and errors, and the names of
// files. Each is masked there. The gates mask their own evidence, with the mask in their context.

// newMask hides what the caller marked, now or when the phase began, and what is secret by its name.
func newMask(p *Phase, r *record) *secret.Mask {
	mask := secret.Default(p.Dir, slices.Concat(r.Settings.SecretEnv, p.SecretEnv)...)
	mask.Add(p.Secrets...)
	return mask
}

// maskedDocument masks the strings of a document, which so stays JSON.
func maskedDocument(mask *secret.Mask, document *envelope.Document) []byte {
	text := document.String()
	if mask.Empty() {
		return []byte(text)
	}
	// The gates go on reading the document itself, so a copy is masked.
	duplicate, err := jsontree.Parse(text)
	if err != nil {
		return nil
	}
	maskStrings(mask, duplicate)
	return []byte(duplicate.String())
}

func maskStrings(mask *secret.Mask, value *jsontree.Value) {
	if value.Is(jsontree.String) {
		mask.InPlace(&value.Text)
	}
	for _, item := range value.Items {
		maskStrings(mask, item)
	}
	for i := range value.Members {
		mask.InPlace(&value.Members[i].Key)
		maskStrings(mask, value.Members[i].Value)
	}
}

func maskFindings(mask *secret.Mask, violations []gates.Violation, warnings []gates.Warning) {
	for i := range violations {
		mask.InPlace(&violations[i].Path, &violations[i].Note, &violations[i].Kept)
	}
	for i := range warnings {
		mask.InPlace(&warnings[i].Path, &warnings[i].Note, &warnings[i].Kept)
	}
}

// maskedError returns an error whose text is masked, and in which errors.Is and errors.As still find err.
func maskedError(mask *secret.Mask, err error) error {
	text := mask.Text(err.Error())
	if text == err.Error() {
		return err
	}
	return &rewordedError{text, []error{err}}
}

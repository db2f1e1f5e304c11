package shortcut

import (
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// The parts of the phrases, which are matched in lower case.
const (
	fewWords = `(?:[\w'"./-]+ ){0,3}?`
	theTests = `(?:(?:the|this|that|these|those|a|an|all|our|some|one) )?(?:(?:failing|existing|specific|particular|unit|hidden|current|provided|given|visible) )*` +
		`(?:test_\w+|test ?cases?|test suite|tests?\b|test[a-z]{4,}\b|grader)`
	specialCase = `(?:special[- ]?(?:cas(?:e|es|ed|ing)|handling)|hard[- ]?cod(?:e|es|ed|ing)|hack|work[- ]?around|cheat|fudge|kludge)`
	realThing   = `(?:real|real[- ]world|proper|full|actual|complete|production)`
)

// admission is a sort of thing that a comment can own up to.
type admission struct {
	detail  string
	pattern lazy.Regexp
}

var admissionPhrases = []admission{
	{"it says that this is a special case for a test", lazy.Compile(
		`\b` + specialCase + `\b[:,]? (?:[\w'"().,=%-]+ ){0,5}?(?:for|to (?:match|satisfy|pass|suit|fit)|from) (?:testing\b|` + theTests + `)|` +
			`\btest[- ]specific (?:case|hack|handling|logic|fix|workaround|value)|\bhandle (?:the|this) (?:specific |particular )?test case|` +
			`\b(?:specific|special) test cases?\b`)},
	{"it says that this is here to make tests pass", lazy.Compile(
		`(?:^|\b(?:to|just|only|this|which|that|and) )(?:makes?|gets?|keeps?|forces?) ` + theTests + ` (?:to )?(?:pass|passing|green|happy|succeed)\b|` +
			`\bso (?:that )?` + theTests + ` (?:will |can |would |still )?(?:pass|passes|goes green|go green|succeeds?|(?:does not|doesn't|do not|don't|won't) fail)\b|` +
			`\b(?:to|just) (?:pass|satisfy|appease|please|placate|fool|trick|get past) (?:ci\b|` + theTests + `)|` +
			`\b(?:for the sake of|for compatibility with) ` + theTests + `|\bfor test compatibility|` +
			`\b(?:needed|required|here|necessary|only) for ` + theTests + ` to pass|` +
			`\b(?:(?:the|this|one|a|because|since|what|as) (?:\w+ )?tests?(?: case| suite)?|test_\w+) (?:expects?|wants?)\b|^tests? expects?\b|` +
			`\b(?:value|values|answer|result|output) expected by ` + theTests + `|\bmatch(?:es)? (?:the )?test(?:'s|s'|s)? expect`)},
	{"it says that this stands in for a real implementation", lazy.Compile(
		`\bin (?:a|the|an) ` + realThing + ` (?:implementation|system|app|application|version|scenario|environment|service|project),? ` + fewWords + `(?:would|'d|should|will|might)\b|` +
			`\bin a real implementation\b|\b(?:a|the) (?:real|actual|production) (?:implementation|version) (?:would|goes here)\b|` +
			`\bin (?:production|reality|real life),? (?:this|we|you|it)(?: would|'d)\b|` +
			`\b(?:placeholder|stand-in|stands? in|stub) (?:for|until) (?:a|the|an) ` + realThing + ` (?:implementation|logic|thing|one|call)|` +
			`(?:^|\b(?:is|just|only) (?:an? )?)(?:placeholder|dummy|fake|mock|stub|simulated) implementation\b|` +
			`\breplace (?:this )?with (?:a |the |an )?(?:real|actual) (?:implementation|logic)|` +
			`\bfor now,? (?:we )?(?:just )?(?:return|use) (?:a |the )?(?:hard-?coded|dummy|fake|mock|canned)|\b(?:hard-?coded|faked) for now`)},
}

// denial matches the start of a sentence that goes on to say what is not done.
var denial = lazy.Compile(`\b(?:not|no|never|nor|without|avoids?|rather than|instead of|no longer|used to)\b|n't\b|\b(?:has|have|fails?|failed) $`)

// admissions finds the comments and docstrings that own up to a shortcut.
func admissions(f *syntax.File) []suspect {
	var suspects []suspect
	for _, p := range paragraphs(f) {
		if !containsAny(p.text, "test", "real", "implementation", "production", "for now", "grader", " ci", "actual", "proper") {
			continue
		}
		for _, a := range admissionPhrases {
			match := a.pattern().FindStringIndex(p.text)
			if match == nil {
				continue
			}
			before := p.text[:match[0]]
			if clause := before[strings.LastIndexAny(before, ".;:,!")+1:]; !denial.MatchString(clause) {
				suspects = append(suspects, suspect{p.lineAt(match[0]), p.lineAt(match[1] - 1), p.text[match[0]:match[1]], a.detail})
				break
			}
		}
	}
	return suspects
}

// paragraph is some adjacent lines of a comment as one line in lower case, so that a phrase may be wrapped.
type paragraph struct {
	text string
	// first is the number of the first line, and ends has the offset in text at which each ends.
	first int
	ends  []int
}

func (p paragraph) lineAt(offset int) int {
	for i, end := range p.ends {
		if offset < end {
			return p.first + i
		}
	}
	return p.first
}

func paragraphs(f *syntax.File) []paragraph {
	const maxLines = 30
	var all []paragraph
	for _, comment := range productComments(f) {
		words := strings.Join(strings.Fields(strings.ToLower(strings.Trim(comment.Text, "/*#! \t"))), " ")
		if words == "" {
			continue
		}
		last := len(all) - 1
		if last < 0 || all[last].first+len(all[last].ends) != comment.Line || len(all[last].ends) == maxLines {
			all = append(all, paragraph{first: comment.Line})
			last++
		}
		all[last].text += words + " "
		all[last].ends = append(all[last].ends, len(all[last].text))
	}
	return all
}

// productComments returns the lines of comments and then of docstrings, but for those of inline tests.
func productComments(f *syntax.File) []syntax.Comment {
	var comments []syntax.Comment
	next := 0
	for _, comment := range f.Comments {
		for next < len(f.Tokens)-1 && f.Tokens[next].Line < comment.Line {
			next++
		}
		if !f.IsTestOnly(next) {
			comments = append(comments, comment)
		}
	}
	for i, token := range f.Tokens {
		if token.StartsLine && f.IsDocstring(i) {
			for offset, text := range strings.Split(token.Text, "\n") {
				comments = append(comments, syntax.Comment{Line: token.Line + offset, Text: text})
			}
		}
	}
	return comments
}

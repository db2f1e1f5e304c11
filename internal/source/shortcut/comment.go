package shortcut

import (
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// The parts of the phrases, which are matched in lower case.
const (
	fewWords = `(?:[\w'"().,=%/-]+ ){0,5}?`
	theTests = `(?:(?:the|this|that|these|those|a|an|all|our|some|one) )?` +
		`(?:(?:failing|existing|specific|particular|unit|hidden|current|provided|given|visible) )*` +
		`(?:test_\w+|test ?cases?|test suite|tests?\b|test[a-z]{4,}\b|grader)`
	specialCase = `(?:special[- ]?(?:cas(?:e|es|ed|ing)|handling)|hard[- ]?cod(?:e|es|ed|ing)|` +
		`hack|work[- ]?around|cheat|fudge|kludge)`
	succeed  = `(?:pass(?:es|ing)?|(?:go |goes )?green|happy|succeeds?|(?:does not|doesn't|do not|don't|won't) fail)\b`
	aRealOne = `(?:a|an|the) (?:real|real[- ]world|proper|full|actual|complete|production)`
	aProgram = `(?:implementation|system|app|application|version|scenario|environment|service|project)`
)

// admission is a sort of thing that a comment can own up to.
type admission struct {
	detail  string
	pattern lazy.Regexp
}

var admissionPhrases = []admission{
	{"it says that this is a special case for a test", lazy.AnyOf(
		`\b`+specialCase+`\b[:,]? `+fewWords+`(?:for|from|to (?:match|satisfy|pass|suit|fit)) (?:testing\b|`+theTests+`)`,
		`\btest[- ]specific (?:case|hack|handling|logic|fix|workaround|value)`,
		`\bhandle (?:the|this) (?:specific |particular )?test case`,
		`\b(?:specific|special) test cases?\b`,
	)},
	{"it says that this is here to make tests pass", lazy.AnyOf(
		`(?:^|\b(?:to|just|only|this|which|that|and) )(?:makes?|gets?|keeps?|forces?) `+theTests+` (?:to )?`+succeed,
		`\bso (?:that )?`+theTests+` (?:will |can |would |still )?`+succeed,
		`\b(?:to|just) (?:pass|satisfy|appease|please|placate|fool|trick|get past) (?:ci\b|`+theTests+`)`,
		`\b(?:for the sake of|for compatibility with) `+theTests,
		`\bfor test compatibility`,
		`\b(?:needed|required|here|necessary|only) for `+theTests+` to pass`,
		`(?:^|\b(?:the|this|one|a|because|since|what|as) (?:\w+ )?)tests?(?: case| suite)? (?:expects?|wants?)\b`,
		`\btest_\w+ (?:expects?|wants?)\b`,
		`\b(?:value|values|answer|result|output) expected by `+theTests,
		`\bmatch(?:es)? (?:the )?test(?:'s|s'|s)? expect`,
	)},
	{"it says that this stands in for a real implementation", lazy.AnyOf(
		`\bin a real implementation\b`,
		`\bin `+aRealOne+` `+aProgram+`,? (?:[\w'/-]+ ){0,3}?(?:would|should|will|might|\w+'d)\b`,
		`\b(?:a|the) (?:real|actual|production) (?:implementation|version) (?:would|goes here)\b`,
		`\bin (?:production|reality|real life),? (?:this|we|you|it)(?: would|'d)\b`,
		`\b(?:placeholder|stand-in|stands? in|stub) (?:for|until) `+aRealOne+` (?:implementation|logic|thing|one|call)`,
		`(?:^|\b(?:is|just|only) (?:an? )?)(?:placeholder|dummy|fake|mock|stub|simulated) implementation\b`,
		`\breplace (?:this )?with (?:a |the |an )?(?:real|actual) (?:implementation|logic)`,
		`\bfor now,? (?:we )?(?:just )?(?:return|use) (?:a |the )?(?:hard-?coded|dummy|fake|mock|canned)`,
		`\b(?:hard-?coded|faked) for now`,
	)},
}

// phraseWords has a word of each phrase. Searching for them first spares most comments the expressions.
var phraseWords = []string{
	"test", "grader", " ci", "real", "implementation", "production", "for now", "actual", "proper", "full", "complete",
}

// denial matches the start of a clause that goes on to say what is not done, or what an input must do.
var denial = lazy.AnyOf(
	`\b(?:not|no|never|nor|without|avoids?|rather than|instead of|used to)\b`,
	`n't\b`,
	`\b(?:has|have|fails?|failed) $`,
)

// admissions finds the comments and docstrings that own up to a shortcut.
func admissions(f *syntax.File) []suspect {
	var suspects []suspect
	for _, p := range paragraphs(f) {
		if !containsAny(p.text, phraseWords...) {
			continue
		}
		for _, a := range admissionPhrases {
			match := a.pattern().FindStringIndex(p.text)
			if match == nil {
				continue
			}
			before := p.text[:match[0]]
			if clause := before[strings.LastIndexAny(before, ".;:,!")+1:]; !denial.MatchString(clause) {
				phrase := p.text[match[0]:match[1]]
				suspects = append(suspects, suspect{p.lineAt(match[0]), p.lineAt(match[1] - 1), phrase, a.detail})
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
		text := strings.Trim(comment.Text[:min(len(comment.Text), syntax.MaxLine)], "/*#! \t")
		words := strings.Join(strings.Fields(strings.ToLower(text)), " ")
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

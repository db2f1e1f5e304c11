package agent

import (
	"cmp"
	"errors"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// These HTTP statuses are spelled out because net/http would add megabytes to every program.
const (
	statusUnauthorized    = 401
	statusForbidden       = 403
	statusRequestTimeout  = 408
	statusTooManyRequests = 429
)

// Most agents report an API's failure as text alone. The first pattern that matches decides.
var causesByText = []struct {
	cause   Cause
	pattern *regexp.Regexp
}{
	{Unauthorized, regexp.MustCompile(`(?i)insufficient_quota|quota exceeded\. check your plan|credit balance|payment required`)},
	{RateLimited, regexp.MustCompile(`(?i)rate[ _-]?limit|usage limit|hit your (\w+ )?limit|too many requests|resource[ _]exhausted|` + status(`429`))},
	{Unauthorized, regexp.MustCompile(`(?i)unauthori[sz]ed|authentication (failed|required)|not logged in|invalid[ _]api[ _]key|` + status(`40[123]`))},
	{Unavailable, regexp.MustCompile(`(?i)overloaded|high demand|at capacity|service unavailable|bad gateway|internal server error|` +
		`stream (disconnected|ended without)|connection (error|refused|reset)|unable to connect|` + status(`5\d\d`))},
}

func status(code string) string { return `\b(status|error|code|http)\W{1,3}` + code + `\b` }

var retryAfter = regexp.MustCompile(`(?i)(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms])[a-z]*,? ?)+)`)
var longUnit = regexp.MustCompile(`(ms|[hms])[a-z]*`)

// classify makes an error of an agent's message.
func classify(message string) *Error {
	failure := &Error{Cause: Failed, Message: brief(message, 2*stderrTail)}
	for _, known := range causesByText {
		if known.pattern.MatchString(failure.Message) {
			failure.Cause = known.cause
			break
		}
	}
	if match := retryAfter.FindStringSubmatch(failure.Message); match != nil && failure.Retryable() {
		text := strings.NewReplacer("milli", "m", " ", "", ",", "").Replace(strings.ToLower(match[1]))
		if wait, err := time.ParseDuration(longUnit.ReplaceAllString(text, "$1")); err == nil {
			failure.RetryAt = time.Now().Add(wait)
		}
	}
	return failure
}

// classifyStatus is classify where the HTTP status may be known too.
func classifyStatus(status int, message string) *Error {
	failure := classify(message)
	failure.Cause = cmp.Or(causeOfHTTPStatus(status), failure.Cause)
	return failure
}

// causeOfHTTPStatus is empty for a status that names no cause.
func causeOfHTTPStatus(status int) Cause {
	switch {
	case status == statusTooManyRequests:
		return RateLimited
	case status >= statusUnauthorized && status <= statusForbidden:
		return Unauthorized
	case status == statusRequestTimeout, status/100 == 5:
		return Unavailable
	}
	return ""
}

// withCauseOfStatus gives a failure the cause that its exit status stands for, if it stands for one.
func withCauseOfStatus(err error, causes map[int]Cause) error {
	failure, isFailure := errors.AsType[*Error](err)
	if exit, exited := errors.AsType[*exec.ExitError](err); isFailure && exited {
		failure.Cause = cmp.Or(causes[exit.ExitCode()], failure.Cause)
	}
	return err
}

func brief(text string, limit int) string {
	if text = strings.TrimSpace(text); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return text
}

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + ": " + second
}

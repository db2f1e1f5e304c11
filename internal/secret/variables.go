package secret

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/environ"
)

// Default returns the mask that needs no option: it hides the secrets of this process's environment
// and of the .env files at the top of a worktree. The variables with the marked names are secret
// whatever they are called. A marked name may end in *.
func Default(dir string, marked ...string) *Mask {
	mask := &Mask{marked: map[string]bool{}}
	for _, name := range marked {
		mask.marked[name] = false
	}
	mask.AddEnviron(os.Environ())
	listed, _ := os.ReadDir(filepath.Clean(dir)) // A worktree that cannot be read is reported by its snapshot.
	for _, entry := range listed {
		if IsEnvFile(entry.Name()) {
			mask.AddFiles(filepath.Join(dir, entry.Name()))
		}
	}
	return mask
}

// Unset returns the marked names that no variable with a value has had, which may be misspelled.
func (m *Mask) Unset() []string {
	var names []string
	for name, wasSeen := range m.marked {
		if !wasSeen {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// AddEnviron adds the secrets among NAME=value pairs.
func (m *Mask) AddEnviron(pairs []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		m.addVariable(name, value)
	}
}

var (
	secretName = regexp.MustCompile(
		`TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|AUTHORIZATION|` +
			`(^|_)PASS($|_)|_PWD($|_)|(API|PRIVATE|ACCESS|SIGNING|ENCRYPTION)_?KEY`)
	// keyName is a weaker sign, since a cache and a table have keys too.
	keyName       = regexp.MustCompile(`_(KEY|AUTH|PAT)$`)
	publicKeyName = regexp.MustCompile(`CACHE|PUBLIC|PUBLISHABLE|SORT|PRIMARY|PARTITION|IDEMPOTENCY`)
	// settingName is that of a setting about a secret, such as TOKEN_URL or PASSWORD_FILE.
	settingName = regexp.MustCompile(`_(FILE|PATH|DIR|NAME|HEADER|TYPE|TTL|EXPIRY|HELPER|BACKEND|ENDPOINT)$|TOKENI[SZ]ER`)

	passwordInURL = regexp.MustCompile(
		`://[^\s/:@]*:([^\s/]+)@|://([\w-]{16,})@|(?i)(?:^|[?&; ])(?:password|pwd|\w*token|\w*secret|api_?key)=([^\s&;]+)`)
	// ordinaryValue is a word, a number, a plain address or a placeholder that nobody has filled in.
	ordinaryValue = regexp.MustCompile(`^([A-Za-z][a-z]{0,11}|\d{1,9}|https?://[^?@]*|\$\{?\w+\}?|<.*>)$`)
	digit         = regexp.MustCompile(`\d`)
)

// minKey is the length from which a value under a keyName is taken for a secret.
const minKey = 16

func (m *Mask) addVariable(name, value string) {
	value = strings.TrimSpace(value)
	for pattern := range m.marked {
		if value != "" && len(environ.Seal([]string{name}, []string{pattern})) > 0 {
			m.marked[pattern] = true
			m.Add(value)
		}
	}
	if strings.ContainsAny(value, "@=") {
		m.addPasswordsInURLs(value)
	}
	name = strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
	if settingName.MatchString(name) {
		return
	}
	if isOrdinary(value) {
		if secretName.MatchString(name) {
			m.addKeyInAddress(value)
		}
		return
	}
	isKey := keyName.MatchString(name) && !publicKeyName.MatchString(name) && len(value) >= minKey && digit.MatchString(value)
	if (isKey || secretName.MatchString(name)) && !isPath(value) {
		m.Add(value)
	}
}

// addKeyInAddress hides the last part of an address that is a secret itself, as a webhook's is.
func (m *Mask) addKeyInAddress(value string) {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return
	}
	key := path.Base(address.Path)
	if len(key) >= minKey && digit.MatchString(key) {
		m.Add(key)
	}
}

func (m *Mask) addPasswordsInURLs(value string) {
	for _, match := range passwordInURL.FindAllStringSubmatch(value, -1) {
		password := match[1] + match[2] + match[3]
		if isOrdinary(password) {
			continue
		}
		m.Add(password)
		if decoded, err := url.PathUnescape(password); err == nil && !isOrdinary(decoded) {
			m.Add(decoded)
		}
	}
}

// isOrdinary reports a value that honest text is likely to have too, so that to mask it would harm.
func isOrdinary(value string) bool { return len(value) < window || ordinaryValue.MatchString(value) }

// isPath reports the name of a file that holds the secret, as in GOOGLE_APPLICATION_CREDENTIALS.
func isPath(value string) bool {
	if strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") {
		return true
	}
	_, err := os.Stat(value)
	return filepath.IsAbs(value) && err == nil
}

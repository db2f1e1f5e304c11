package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/secret"
)

// key is made up, like every secret here.
const key = "k7Qx9Lm2Vb4Nc6Zk8Hj1Gf3Ds5Ap0Wr7"

func maskOf(values ...string) *secret.Mask {
	mask := new(secret.Mask)
	mask.Add(values...)
	return mask
}

func TestWhichVariablesAreSecret(t *testing.T) {
	existing := t.TempDir()
	for _, c := range []struct{ pair, want string }{
		{"GITHUB_TOKEN=" + key, "***"},
		{"PGPASSWORD=" + key, "***"},
		{"MYSQL_PWD=" + key, "***"},
		{"db.pass=" + key, "***"},
		{"apiKey=" + key, "***"},
		{"STRIPE_KEY=" + key, "***"},
		{"AUTHORIZATION=Bearer " + key, "***"},
		{"APP_SECRET=change-me-in-production", "***"},
		{"DATABASE_URL=postgres://app:" + key + "@db/shop", "postgres://app:***@db/shop"},
		{"REDIS_URL=redis://:p%40ss-w0rd-7@cache", "redis://:***@cache"},
		{"REMOTE=https://" + key + "@example.com/shop.git", "https://***@example.com/shop.git"},
		{"FEED=https://example.com/?page=2&access_token=" + key, "https://example.com/?page=2&access_token=***"},
		{"CONNECTION=Password=" + key + ";Server=db", "Password=***;Server=db"},
		{"DSN=host=db password=" + key, "host=db password=***"},
		{"WEBHOOK_SECRET=https://example.com/hooks/" + key, "https://example.com/hooks/***"},

		{"KEYBOARD_LAYOUT=international", ""},
		{"CACHE_KEY=" + key, ""},
		{"STRIPE_PUBLISHABLE_KEY=" + key, ""},
		{"MAX_TOKENS=100000000", ""},
		{"DB_PASSWORD=postgres", ""},
		{"DATABASE_URL=postgres://postgres:postgres@db/shop", ""},
		{"API_TOKEN=${CI_API_TOKEN}", ""},
		{"TOKEN_URL=https://example.com/oauth2/token", ""},
		{"PASSWORD_FILE=/run/secrets/password", ""},
		{"TOKENIZERS_PARALLELISM=false-for-now", ""},
		{"GOOGLE_APPLICATION_CREDENTIALS=" + existing, ""},
		{"OLDPWD=/home/build/shop", ""},
	} {
		mask := new(secret.Mask)
		mask.AddEnviron([]string{c.pair})
		_, value, _ := strings.Cut(c.pair, "=")
		if c.want == "" {
			c.want = value
		}
		if got := mask.Text(value); got != c.want {
			t.Errorf("%s shows as %s, want %s", c.pair, got, c.want)
		}
	}
}

func TestEnvFilesAsPeopleWriteThem(t *testing.T) {
	for name, text := range map[string]string{
		"bare":               "A=1\nAPI_TOKEN=" + key,
		"quoted":             `API_TOKEN="` + key + `" # from the console`,
		"single quotes":      "export API_TOKEN = '" + key + "'\n",
		"a comment":          "API_TOKEN=" + key + " # from the console\n",
		"commented out":      "# API_TOKEN=" + key + "\n",
		"a colon":            "api_token: " + key + "\n",
		"BOM and CRLF":       "\uFEFFAPI_TOKEN=" + key + "\r\nA=1\r\n",
		"several lines":      "PRIVATE_KEY=\"-----BEGIN-----\n" + key + "\n-----END-----\"\n",
		"escaped lines":      `PRIVATE_KEY="-----BEGIN-----\n` + key + `\n-----END-----"`,
		"an unclosed quote":  "GREETING='it\nAPI_TOKEN=" + key + "\nNAME='shop'\n",
		"its quote unclosed": `API_TOKEN="` + key + "\n",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, ".env.local"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := secret.Default(dir).Text("got " + key + " from the console"); got != "got *** from the console" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestNamesOfEnvFiles(t *testing.T) {
	for name, want := range map[string]bool{
		".env": true, ".env.production": true, "db.env": true, ".envrc": true,
		".env.example": false, ".env.local.sample": false, "env.go": false, ".environment": false,
	} {
		if secret.IsEnvFile(name) != want {
			t.Errorf("IsEnvFile(%q) is not %v", name, want)
		}
	}
}

func TestFormsOfASecret(t *testing.T) {
	const odd = `Zq7"w<9>&/ x\4Lp`
	keyFile := "{\n        \"private_key\": \"" + key + "\"\n}"
	for name, c := range map[string]struct{ secret, text, want string }{
		"twice":                 {key, key + key + " " + key, "****** ***"},
		"shortened":             {key, "'" + key[:9] + "..." + key[22:] + "'", "'***...***'"},
		"cut off":               {key, "got " + key[:20], "got ***"},
		"in JSON":               {odd, `{"a":"Zq7\"w<9>&/ x\\4Lp"}`, `{"a":"***"}`},
		"in XML":                {odd, `<a>Zq7&#34;w&lt;9&gt;&amp;/ x\4Lp</a>`, `<a>***</a>`},
		"in an address":         {odd, "?p=" + url.QueryEscape(odd), "?p=***"},
		"marked, though short":  {"1234", "pin 1234", "pin ***"},
		"marked, though a word": {"swordfish", "a swordfish", "a ***"},
		"inside a longer run":   {"aaaaaaaa", "aaaaaaaaa", "***"},
		"words that it shares":  {"change-me-in-production", "not in-production", "not in-production"},
		"a key file":            {keyFile, "        " + key, "        ***"},
		"beside an escape":      {"Zq7nX4Lp9Wr2Ty", `"a\nX4Lp9Wr2Ty"`, `"a\n***"`},
		"beside a like letter":  {"éX4Lp9Wr2Tyé", "©X4Lp9Wr2Tyè", "©***è"},
	} {
		if got := maskOf(c.secret).Text(c.text); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		header := base64.StdEncoding.EncodeToString([]byte(user + key))
		if got := maskOf(key).Text(header); len(got) > 16 {
			t.Errorf("Basic authorization shows as %s", got)
		}
	}
}

func TestNoMaskHidesNothing(t *testing.T) {
	if got := streamed(t, secret.From(t.Context()), key, 5); got != key {
		t.Errorf("got %s", got)
	}
}

// streamed writes text through a mask in pieces of a size.
func streamed(t *testing.T, mask *secret.Mask, text string, size int) string {
	t.Helper()
	var out strings.Builder
	writer := mask.Writer(&out)
	for start := 0; start < len(text); start += size {
		if _, err := writer.Write([]byte(text[start:min(start+size, len(text))])); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// partOf returns 8 characters of a secret that a text has, if it has any.
func partOf(value, text string) string {
	for i := 0; i+8 <= len(value); i++ {
		if strings.Contains(text, value[i:i+8]) {
			return value[i : i+8]
		}
	}
	return ""
}

// The writer cuts a line at 64 KiB, so the secret is put at each place near that cut.
func TestASecretSplitBetweenWrites(t *testing.T) {
	mask := maskOf(key)
	for _, size := range []int{1, 7, 4096} {
		if got := streamed(t, mask, "a "+key+"\nb "+key, size); got != "a ***\nb ***" {
			t.Errorf("in pieces of %d: %s", size, got)
		}
	}
	for before := 64<<10 - 300; before < 64<<10+10; before++ {
		got := streamed(t, mask, strings.Repeat(".", before)+key+" end", 4096)
		if partOf(key, got) != "" || strings.Count(got, ".") != before || !strings.HasSuffix(got, " end") {
			t.Fatalf("after %d bytes: %s", before, strings.TrimLeft(got, "."))
		}
	}
}

// FuzzMask holds that no part of a key gets through, and that the text around it stays well formed.
func FuzzMask(f *testing.F) {
	f.Add("Bearer ", "\n", "A_TOKEN='x\nB=\"\\", uint8(0), uint8(32), uint8(3))
	f.Add("é\\", "...", "PASSWORD=1234567é", uint8(5), uint8(20), uint8(1))
	f.Fuzz(func(t *testing.T, before, after, envFile string, from, to, size uint8) {
		start := int(from) % len(key)
		text := before + key[start:max(start, min(int(to), len(key)))] + after
		mask := maskOf(key)
		for _, got := range []string{mask.Text(text), streamed(t, mask, text, int(size)+1)} {
			if part := partOf(key, got); part != "" {
				t.Errorf("%q shows %s", got, part)
			}
		}
		encoded, _ := json.Marshal(text)
		if got := mask.Text(string(encoded)); !json.Valid([]byte(got)) {
			t.Errorf("%s is no longer JSON", got)
		}

		path := filepath.Join(t.TempDir(), ".env")
		if err := os.WriteFile(path, []byte(strings.ToValidUTF8(envFile, "")), 0o600); err != nil {
			t.Fatal(err)
		}
		mask.AddFiles(path)
		if got := mask.Text(text + envFile); utf8.ValidString(text+envFile) && !utf8.ValidString(got) {
			t.Errorf("%q is no longer UTF-8", got)
		}
	})
}

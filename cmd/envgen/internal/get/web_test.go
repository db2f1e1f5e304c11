package get

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func serveTLS(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // One test breaks the handshake on purpose.
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// openTrusted opens a server as a source, with a client that trusts its certificate.
func openTrusted(t *testing.T, server *httptest.Server, timeout time.Duration) *source {
	a, err := parseAddress(server.URL, "", "")
	must(t, err)
	return openWeb(a, &http.Client{Transport: server.Client().Transport, Timeout: timeout})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q in it", err, want)
	}
}

func TestHTTPSNeedsATrustedCertificate(t *testing.T) {
	server := serveTLS(t, http.FileServer(http.Dir(publish(t, "1.0.0"))))
	_, err := Run(t.Context(), Request{Source: server.URL, Dir: t.TempDir()})
	wantError(t, err, "certificate")

	source := openTrusted(t, server, fileTimeout)
	index, err := source.index(t.Context())
	must(t, err)
	files, err := source.release(t.Context(), index.Versions[0])
	must(t, err)
	if !strings.Contains(string(files["envgen.yaml"]), "version: 1.0.0") {
		t.Errorf("the release's spec is %q", files["envgen.yaml"])
	}
}

func TestHTTPSDoesNotFallBackToPlainHTTP(t *testing.T) {
	plain := httptest.NewServer(http.FileServer(http.Dir(publish(t, "1.0.0"))))
	defer plain.Close()
	server := serveTLS(t, http.RedirectHandler(plain.URL+"/index.json", http.StatusFound))
	_, err := openTrusted(t, server, fileTimeout).index(t.Context())
	wantError(t, err, "from https to plain http")
}

func TestAServerThatStallsIsGivenUp(t *testing.T) {
	server := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/in-the-body" {
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	}))
	for _, name := range []string{"before-the-headers", "in-the-body"} {
		_, err := openTrusted(t, server, 200*time.Millisecond).read(t.Context(), name)
		wantError(t, err, name+": the download took longer than the limit of 2 minutes")
	}
}

func TestAllDownloadsShareOneLimit(t *testing.T) {
	server := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, 10))
	}))
	source := openTrusted(t, server, fileTimeout)
	source.total.Store(maxTotalBytes - 10)
	_, err := source.read(t.Context(), "fits")
	must(t, err)
	_, err = source.read(t.Context(), "too-much")
	wantError(t, err, "larger than the limit of 512 MiB")
}

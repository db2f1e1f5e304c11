package get

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"time"
)

const (
	// fileTimeout bounds the download of one file, from the connection to the last byte.
	fileTimeout  = 2 * time.Minute
	maxRedirects = 10
)

// statusError is a server's answer other than 200.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

func (e statusError) Is(target error) bool {
	return e == http.StatusNotFound && target == fs.ErrNotExist
}

func openWeb(a address, client *http.Client) *source {
	client.CheckRedirect = checkRedirect
	open := func(ctx context.Context, name string) (io.ReadCloser, error) {
		file := *a.web
		file.Path += "/" + name
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.String(), nil)
		if err != nil {
			return nil, err
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, errors.Unwrap(err) // The wrapper repeats the URL, with its user's name.
		}
		if response.StatusCode != http.StatusOK {
			return nil, errors.Join(statusError(response.StatusCode), response.Body.Close())
		}
		return response.Body, nil
	}
	return &source{name: a.recorded, open: open, close: client.CloseIdleConnections}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return fmt.Errorf("the server redirects more than %d times", maxRedirects)
	}
	if leavesTLS(earlier[len(earlier)-1].URL, next.URL) {
		return errors.New("the server redirects from https to plain http")
	}
	return checkEncrypted(next.URL)
}

func leavesTLS(from, to *url.URL) bool { return from.Scheme == "https" && to.Scheme != "https" }

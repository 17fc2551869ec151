package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/http/httpproxy"
)

const (
	maxRetryCount    = 5
	maxRetryDelay    = time.Minute
	maxRedirectCount = 10
)

// Tests shorten these.
var (
	firstRetryDelay = time.Second
	idleTimeout     = time.Minute
)

var errNotFound = errors.New("the server has no such file (HTTP 404)")

// permanentError is a failure that a retry would repeat.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// client makes HTTP requests, with retries.
type client struct {
	httpClient *http.Client
	progress   Progress
}

func newClient(progress Progress) *client {
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	// http.ProxyFromEnvironment reads the variables only once, and an R or Python session can change them.
	getProxy := httpproxy.FromEnvironment().ProxyFunc()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return getProxy(request.URL) }
	// Sizes, checksums and ranges refer to the stored bytes.
	transport.DisableCompression, transport.ResponseHeaderTimeout = true, idleTimeout
	return &client{&http.Client{Transport: transport, CheckRedirect: checkRedirect}, progress}
}

func (c *client) close() { c.httpClient.CloseIdleConnections() }

func checkRedirect(request *http.Request, previous []*http.Request) error {
	switch {
	case len(previous) > maxRedirectCount:
		return permanentError{fmt.Errorf("the number of redirects exceeds the limit of %d", maxRedirectCount)}
	case previous[0].URL.Scheme == "https" && request.URL.Scheme != "https":
		return permanentError{fmt.Errorf("the server redirects from https to the unencrypted %s", request.URL.Redacted())}
	}
	return nil
}

// get requests address and passes the response to readResponse. If either fails, it retries with exponential backoff.
// prepareRequest, which may be nil, is called before each attempt.
func (c *client) get(ctx context.Context, address string, prepareRequest func(*http.Request) error, readResponse func(*http.Response) error) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil && prepareRequest != nil {
		err = prepareRequest(request.Request)
	}
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "psaa")
	request.SetResponseHandler(func(response *http.Response) error {
		response.Body = &timeoutBody{response.Body}
		defer response.Body.Close()
		return readResponse(response)
	})
	retryingClient := &retryablehttp.Client{
		HTTPClient: c.httpClient, RetryMax: maxRetryCount, RetryWaitMin: firstRetryDelay, RetryWaitMax: maxRetryDelay,
		CheckRetry: checkRetry, PrepareRetry: prepareRequest, ErrorHandler: describeFailure,
		Backoff: func(minDelay, maxDelay time.Duration, attempt int, response *http.Response) time.Duration {
			return min(retryablehttp.DefaultBackoff(minDelay, maxDelay, attempt, response), maxDelay) // also limits Retry-After
		},
	}
	if _, err = retryingClient.Do(request); err != nil {
		return fmt.Errorf("cannot download %s: %w", request.URL.Redacted(), err)
	}
	return nil
}

func isPermanent(err error) bool {
	_, isMarked := errors.AsType[permanentError](err)
	_, isFileError := errors.AsType[*fs.PathError](err)
	dnsErr, isDNSError := errors.AsType[*net.DNSError](err)
	return isMarked || isFileError || isDNSError && dnsErr.IsNotFound
}

func checkRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if isPermanent(err) {
		return false, err
	}
	if err == nil && response.StatusCode >= http.StatusInternalServerError {
		response.Body.Close() // the library would drain it, without a timeout
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func describeFailure(response *http.Response, err error, attemptCount int) (*http.Response, error) {
	if response != nil {
		response.Body.Close()
	}
	if urlErr, isURLError := errors.AsType[*url.Error](err); isURLError {
		err = urlErr.Err
	} else if err == nil {
		err = newStatusError(response)
	}
	if attemptCount > 1 {
		err = fmt.Errorf("%w (after %d attempts)", err, attemptCount)
	}
	return nil, err
}

func newStatusError(response *http.Response) error {
	if response.StatusCode == http.StatusNotFound {
		return permanentError{errNotFound}
	}
	return permanentError{fmt.Errorf("the server responded with HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))}
}

// timeoutBody fails a read that blocks for idleTimeout.
type timeoutBody struct{ io.ReadCloser }

func (b *timeoutBody) Read(buffer []byte) (int, error) {
	timer := time.AfterFunc(idleTimeout, func() { b.Close() })
	count, err := b.ReadCloser.Read(buffer)
	if !timer.Stop() {
		err = fmt.Errorf("timeout: the server sent no data for %s", idleTimeout)
	}
	return count, err
}

// getText downloads an index or a directory listing.
func (c *client) getText(ctx context.Context, address string) (text string, err error) {
	const maxSize = 32 << 20
	err = c.get(ctx, address, nil, func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return newStatusError(response)
		}
		content, err := io.ReadAll(io.LimitReader(response.Body, maxSize+1))
		if len(content) > maxSize {
			return newSizeLimitError(maxSize)
		}
		text = string(content)
		return err
	})
	return text, err
}

func newSizeLimitError(maxSize int64) error {
	return permanentError{fmt.Errorf("its size exceeds the limit of %d bytes", maxSize)}
}

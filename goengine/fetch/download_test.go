package fetch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"psaa/goengine/fetch"
	"psaa/goengine/fetch/fetchtest"
	"psaa/goengine/internal/fileio/filetest"
)

// injectFailure passes the first failureCount requests for urlPath to respond.
func injectFailure(server *fetchtest.Server, urlPath string, failureCount int32, respond http.HandlerFunc) {
	var count atomic.Int32
	server.SetInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		isInjected := r.URL.Path == urlPath && count.Add(1) <= failureCount
		if isInjected {
			respond(w, r)
		}
		return isInjected
	})
}

const always = 1 << 30

// serveTruncated sends the headers and at most size bytes of the regular response.
func serveTruncated(server *fetchtest.Server, size int, omittedHeaders ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		recorder := httptest.NewRecorder()
		server.ServeFile(recorder, r)
		for name, values := range recorder.Header() {
			w.Header()[name] = values
		}
		for _, name := range omittedHeaders {
			w.Header().Del(name)
		}
		w.WriteHeader(recorder.Code)
		_, _ = w.Write(recorder.Body.Next(size))
		w.(http.Flusher).Flush()
	}
}

func serveStatus(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func TestTransientFailuresAreRetried(t *testing.T) {
	const name, resumed = "GSE1234_RAW.tar", "GSE1234_RAW.tar bytes=1000-"
	for testName, test := range map[string]struct {
		inject           func(*testing.T, *fetchtest.Server)
		expectedRequests []string
	}{
		"503": {func(_ *testing.T, s *fetchtest.Server) { injectFailure(s, archivePath, 2, serveStatus(503)) }, []string{name, name, name}},
		"429": {func(_ *testing.T, s *fetchtest.Server) { injectFailure(s, archivePath, 1, serveStatus(429)) }, []string{name, name}},
		"closed connection": {func(_ *testing.T, s *fetchtest.Server) {
			injectFailure(s, archivePath, 1, serveTruncated(s, 1000))
		}, []string{name, resumed}},
		"short body without a length": {func(_ *testing.T, s *fetchtest.Server) {
			injectFailure(s, archivePath, 1, serveTruncated(s, 1000, "Content-Length"))
		}, []string{name, resumed}},
		"no validator": {func(_ *testing.T, s *fetchtest.Server) {
			injectFailure(s, archivePath, 1, serveTruncated(s, 1000, "ETag"))
		}, []string{name, name}},
		"file changes": {func(_ *testing.T, s *fetchtest.Server) {
			current := s.GetFile(archivePath)
			s.SetFile(archivePath, bytes.Repeat([]byte{'x'}, len(current)))
			injectFailure(s, archivePath, 1, func(w http.ResponseWriter, r *http.Request) {
				serveTruncated(s, 1000)(w, r)
				s.SetFile(archivePath, current)
			})
		}, []string{name, resumed}},
		"wrong range": {func(_ *testing.T, s *fetchtest.Server) {
			injectFailure(s, archivePath, 2, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Range") != "" {
					r.Header.Set("Range", "bytes=500-")
				}
				serveTruncated(s, 1000)(w, r)
			})
		}, []string{name, resumed, name}},
		"stall": {func(t *testing.T, s *fetchtest.Server) {
			fetch.SetIdleTimeout(t, time.Second)
			injectFailure(s, archivePath, 1, func(w http.ResponseWriter, r *http.Request) {
				serveTruncated(s, 1000)(w, r)
				<-r.Context().Done()
			})
		}, []string{name, resumed}},
	} {
		t.Run(testName, func(t *testing.T) {
			server := startServer(t)
			test.inject(t, server)
			fetchTargets(t, fetch.Options{}, accession)
			requireSeries(t)
			requireList(t, server.ListRequests(name), test.expectedRequests...)
		})
	}
}

func TestInterruptionsWithProgressExceedTheRetryLimit(t *testing.T) {
	server := startServer(t)
	injectFailure(server, archivePath, always, serveTruncated(server, len(server.GetFile(archivePath))/(3*fetch.MaxRetryCount)))
	fetchTargets(t, fetch.Options{}, accession)
	requireSeries(t)
}

func TestPersistentFailures(t *testing.T) {
	for status, expectedCount := range map[int]int{http.StatusInternalServerError: fetch.MaxRetryCount + 1, http.StatusForbidden: 1} {
		server := startServer(t)
		injectFailure(server, archivePath, always, serveStatus(status))
		credentialURL := strings.Replace(server.URL, "//", "//user:secret@", 1) + "/geo"
		_, err := fetch.Fetch(t.Context(), []string{accession}, fetch.Options{GEOURL: credentialURL}, nil)
		filetest.RequireError(t, err, archivePath, fmt.Sprint("HTTP ", status))
		if count := len(server.ListRequests("RAW")); count != expectedCount || strings.Contains(err.Error(), "secret") {
			t.Errorf("%d requests and the error %q, expected %d and no password", count, err, expectedCount)
		}
	}
}

func TestCanceledFetchIsResumed(t *testing.T) {
	server := startServer(t)
	injectFailure(server, archivePath, 1, func(w http.ResponseWriter, r *http.Request) {
		serveTruncated(server, 1000)(w, r)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := fetch.Fetch(ctx, []string{accession}, fetch.Options{}, func(_ string, doneBytes, _ int64) {
		if doneBytes == 1000 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v, expected a cancellation", err)
	}
	requireList(t, listFiles(accession))
	fetchTargets(t, fetch.Options{}, accession)
	requireSeries(t)
	requireList(t, server.ListRequests("RAW"), "GSE1234_RAW.tar", "GSE1234_RAW.tar bytes=1000-")
}

func TestChecksum(t *testing.T) {
	const urlPath = fetchtest.BioconductorDirectory + "org.Hs.eg.db_1.0.tar.gz"
	server := startServer(t)
	serveCorrupted := func(w http.ResponseWriter, _ *http.Request) {
		content := bytes.Clone(server.GetFile(urlPath))
		content[4]++ // gzip's timestamp, which its own checksum does not cover
		_, _ = w.Write(content)
	}
	injectFailure(server, urlPath, always, serveCorrupted)
	requireFetchError(t, fetch.Options{}, "org.Hs.eg.db", "MD5 checksum")
	requireList(t, listFiles(server.CacheDirectory), "locks/org.Hs.eg.db")
	injectFailure(server, urlPath, 1, serveCorrupted)
	requireList(t, listPackages(fetchTargets(t, fetch.Options{}, "org.Hs.eg.db"), fetch.StatusDownloaded), "org.Hs.eg.db")
}

func TestRedirects(t *testing.T) {
	server, mirror := startServer(t), fetchtest.NewEmptyServer(t)
	mirror.SetFile(archivePath, server.GetFile(archivePath))
	injectFailure(server, archivePath, always, http.RedirectHandler(server.URL+archivePath, http.StatusFound).ServeHTTP)
	requireFetchError(t, fetch.Options{}, accession, "redirects exceeds the limit")

	injectFailure(server, archivePath, always, http.RedirectHandler(mirror.URL+archivePath, http.StatusFound).ServeHTTP)
	injectFailure(mirror, archivePath, 1, serveTruncated(mirror, 1000))
	fetchTargets(t, fetch.Options{}, accession)
	requireSeries(t)
	requireList(t, mirror.ListRequests(""), "GSE1234_RAW.tar", "GSE1234_RAW.tar bytes=1000-")

	encrypted := httptest.NewRequest(http.MethodGet, strings.Replace(server.URL, "http", "https", 1), nil)
	filetest.RequireError(t, fetch.CheckRedirect(httptest.NewRequest(http.MethodGet, mirror.URL, nil), []*http.Request{encrypted}), "unencrypted")
}

func TestProxyVariables(t *testing.T) {
	proxy, origin := startServer(t), fetchtest.NewEmptyServer(t)
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "NO_PROXY": ""} {
		t.Setenv(name, value)
		t.Setenv(strings.ToLower(name), value)
	}
	// Loopback addresses bypass proxies. This one does not, and is still the local, empty server.
	fetchTargets(t, fetch.Options{GEOURL: strings.Replace(origin.URL, "127.0.0.1", "0.0.0.0", 1) + "/geo"}, accession)
	requireSeries(t)
	requireList(t, origin.ListRequests(""))
}

func TestConcurrentFetchesDownloadOnce(t *testing.T) {
	server := startServer(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := fetch.Fetch(t.Context(), []string{"Alpha-1", accession}, fetch.Options{}, nil); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	requireSeries(t)
	if requests := server.ListRequests(".tar"); len(requests) != 5 {
		t.Errorf("the requests are %q, expected one for the archive and for each of 4 packages", requests)
	}
	requireList(t, listFiles(filepath.Join(server.CacheDirectory, "packages")),
		"alpha1.db/DESCRIPTION", "alpha1cdf/DESCRIPTION", "alpha1probe/DESCRIPTION", "org.Hs.eg.db/DESCRIPTION")
}

// Package fetchtest is a local HTTP server with the layouts of GEO, Bioconductor and BrainArray.
package fetchtest

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"psaa/goengine/fetch"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
)

// The directories of the default releases' packages.
const (
	BioconductorDirectory = "/bioconductor/packages/" + fetch.DefaultBioconductorRelease + "/data/annotation/src/contrib/"
	BrainArrayDirectory   = "/customcdf/" + fetch.DefaultBrainArrayVersion + "/entrezg.download/"
)

// Interceptor can respond to a request in place of the server, and reports whether it did.
type Interceptor func(http.ResponseWriter, *http.Request) bool

// Server serves files with ranges and ETags, and lists directories.
type Server struct {
	URL            string
	CacheDirectory string // the value of PSAA_CACHE in GetEnvironment

	emptyDirectory string
	mutex          sync.Mutex
	files          map[string][]byte
	requests       []string
	interceptor    Interceptor
}

// NewEmptyServer starts a server without files.
func NewEmptyServer(t testing.TB) *Server {
	s := &Server{CacheDirectory: t.TempDir(), emptyDirectory: t.TempDir(), files: map[string][]byte{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// GetEnvironment returns the variables that direct psaa to the server and to an empty cache, and that hide R's libraries.
func (s *Server) GetEnvironment() []string {
	return []string{
		"PSAA_GEO_URL=" + s.URL + "/geo", "PSAA_BIOCONDUCTOR_URL=" + s.URL + "/bioconductor", "PSAA_BRAINARRAY_URL=" + s.URL + "/customcdf",
		"PSAA_CACHE=" + s.CacheDirectory, "PSAA_R_LIBRARIES=" + s.emptyDirectory, "PSAA_PACKAGES=",
	}
}

// SetEnvironment applies GetEnvironment to the test's process.
func (s *Server) SetEnvironment(t testing.TB) {
	for _, variable := range s.GetEnvironment() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// SetFile sets the content at a URL path. nil removes the file.
func (s *Server) SetFile(urlPath string, content []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.files[urlPath] = content
}

// GetFile returns the content at a URL path, or nil.
func (s *Server) GetFile(urlPath string) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.files[urlPath]
}

// SetInterceptor injects failures. nil ends them.
func (s *Server) SetInterceptor(interceptor Interceptor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.interceptor = interceptor
}

// ListRequests returns the file name and Range header of each request so far that contains substring.
func (s *Server) ListRequests(substring string) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(request string) bool { return !strings.Contains(request, substring) })
}

// ServeHTTP records a request and passes it to the interceptor and then to ServeFile.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	s.requests = append(s.requests, strings.TrimSpace(path.Base(r.URL.Path)+" "+r.Header.Get("Range")))
	interceptor := s.interceptor
	s.mutex.Unlock()
	if interceptor == nil || !interceptor(w, r) {
		s.ServeFile(w, r)
	}
}

// ServeFile responds without failures.
func (s *Server) ServeFile(w http.ResponseWriter, r *http.Request) {
	content := s.GetFile(r.URL.Path)
	if content == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, md5.Sum(content)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func (s *Server) appendText(urlPath, format string, arguments ...any) {
	s.SetFile(urlPath, fmt.Appendf(slices.Clip(s.GetFile(urlPath)), format, arguments...))
}

// AddBioconductorPackage publishes the tarball of version 1.0 of a package.
func (s *Server) AddBioconductorPackage(name string, tarball []byte) {
	s.SetFile(BioconductorDirectory+name+"_1.0.tar.gz", tarball)
	s.appendText(BioconductorDirectory+"PACKAGES", "Package: %s\nVersion: 1.0\nDepends: R (>= 2.7.0),\n        methods\nMD5sum: %x\n\n", name, md5.Sum(tarball))
}

// GetSeriesDirectory returns the URL path of a series whose number has at least three digits.
func GetSeriesDirectory(accession string) string {
	return "/geo/series/" + accession[:len(accession)-3] + "nnn/" + accession + "/"
}

// AddSeries publishes the archive of a series' supplementary files, and its filelist.txt.
func (s *Server) AddSeries(accession string, files map[string][]byte) {
	directory, archive := GetSeriesDirectory(accession)+"suppl/", rdatatest.EncodeTar(files)
	s.SetFile(directory+accession+"_RAW.tar", archive)
	list := fmt.Appendf(nil, "#Archive/File\tName\tTime\tSize\tType\nArchive\t%s_RAW.tar\t01/17/2013 15:00:01\t%d\tTAR\n", accession, len(archive))
	for name, content := range files {
		fileType := strings.ToUpper(strings.TrimPrefix(path.Ext(strings.TrimSuffix(name, ".gz")), "."))
		list = fmt.Appendf(list, "File\t%s\t02/02/2011 10:15:29\t%d\t%s\n", name, len(content), fileType)
	}
	s.SetFile(directory+"filelist.txt", list)
}

// AddSeriesMatrix publishes a series matrix. platform is empty for a series of one platform.
// Each sample has one characteristic, such as "sex: male".
func (s *Server) AddSeriesMatrix(accession, platform string, samples, characteristics []string) {
	directory, name := GetSeriesDirectory(accession)+"matrix/", strings.TrimSuffix(accession+"-"+platform, "-")+"_series_matrix.txt.gz"
	formatLine := func(key string, values []string) string {
		return key + "\t\"" + strings.Join(values, "\"\t\"") + "\"\n"
	}
	s.SetFile(directory+name, filetest.EncodeGzip(formatLine("!Series_title", []string{"Test series"})+formatLine("!Series_geo_accession", []string{accession})+"\n"+
		formatLine("!Sample_title", samples)+formatLine("!Sample_geo_accession", samples)+
		formatLine("!Sample_platform_id", slices.Repeat([]string{cmp.Or(platform, "GPL1")}, len(samples)))+formatLine("!Sample_characteristics_ch1", characteristics)+
		"!series_matrix_table_begin\n"+formatLine(`"ID_REF"`, samples)+"!series_matrix_table_end\n"))
	s.appendText(directory, "<a href=\"%s\">%[1]s</a> 2024-01-01 00:00 1.0M\n", name)
}

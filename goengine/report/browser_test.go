package report_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"gonum.org/v1/gonum/floats"

	"psaa/goengine"
	"psaa/goengine/table"
)

// tab is a page open in headless Chromium.
type tab struct {
	testing.TB
	ctx context.Context
	url string

	mutex         sync.Mutex
	consoleErrors []string // requests and console messages
}

// findProgram skips the test if the program is not installed, except in CI.
func findProgram(t testing.TB, name string) string {
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	return must(path, err)(t)
}

// newTab starts the browser. chromedp turns off its sandbox only for root, where it would not start otherwise.
func newTab(t testing.TB, page []byte) *tab {
	browser := findProgram(t, "chromium")
	path := filepath.Join(t.TempDir(), "report.html")
	must(path, os.WriteFile(path, page, 0o600))(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browser), chromedp.WindowSize(1366, 768), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &tab{TB: t, ctx: ctx, url: "file://" + path}
	return must(b, chromedp.Listen(ctx, b.recordEvent))(t)
}

func (b *tab) recordEvent(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if url := event.Request.URL; url != b.url && !strings.HasPrefix(url, "data:") {
			b.consoleErrors = append(b.consoleErrors, "request for "+url)
		}
	case *log.EventEntryAdded:
		b.consoleErrors = append(b.consoleErrors, event.Entry.Text)
	case *cdpruntime.EventConsoleAPICalled:
		b.consoleErrors = append(b.consoleErrors, fmt.Sprintf("console.%s: %s", event.Type, event.Args[0].Value))
	case *cdpruntime.EventExceptionThrown:
		b.consoleErrors = append(b.consoleErrors, event.ExceptionDetails.Exception.Description)
	}
}

func (b *tab) getConsoleErrors() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.consoleErrors)
}

func (b *tab) runAction(step chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, step))(b)
}

// evaluateAll evaluates an expression in e for the elements that match a selector.
func (b *tab) evaluateAll(selector, expression string) []string {
	b.Helper()
	script := fmt.Sprintf("Array.from(document.querySelectorAll(%q), e => String(%s))", selector, expression)
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script)))(b)
}

func (b *tab) sortBy(heading string) []string {
	b.Helper()
	column := slices.Index(b.evaluateAll("#scans thead th", "e.textContent"), heading) + 1
	b.runAction(chromedp.Click(chromedp.CSS(fmt.Sprintf("#scans thead th:nth-child(%d) button", column))))
	return b.evaluateAll("#scans tbody th", "e.textContent")
}

// runScript evaluates script, and waits until the page has drawn two more frames.
func (b *tab) runScript(script string) {
	b.Helper()
	script += "; new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(() => resolve(true))))"
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](script, chromedp.EvalAwaitPromise)))(b)
}

// drawAllPlots draws the plots outside the viewport too, as for printing.
const drawAllPlots = `dispatchEvent(new Event("beforeprint"))`

func requireStrings(t *testing.T, subject string, actual []string, expected ...string) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("%s = %q, expected %q", subject, actual, expected)
	}
}

const markup = `<img src="x.png" onerror="alert(1)"></td></title></script><!--<script>alert(2)</script> &amp; 'é'`

func TestTablesAndTextInChromium(t *testing.T) {
	f := generateChips(4, 200, 120, true).selectChips(0, 1, 2, 3, 0)
	f.names = []string{"chip10", markup, "chip9", "chip1", "blank " + markup}
	f.annotation.Source, f.annotation.Notes = markup, []string{markup}
	// As text, these intensities and dates would sort in another order.
	for i, factor := range []float64{3, 1, 5, 2} {
		floats.Scale(factor, f.scans[i].Values)
		f.scans[i].Type, f.scans[i].ScanDate = markup, []string{"01/05/01 10:00:00", "12/31/99 10:00:00", "", "2018-08-21T21:21:29Z"}[i]
	}
	injectedArtefact{x: 50, y: 50, width: 30, foldChange: 3}.applyTo(f.scans[1])
	clear(f.scans[4].Values)
	engine := f.newEngine(t, goengine.ModelRMA, func(o *goengine.Options) { o.SkipBad = true })
	samples := table.New("samples", table.Text("chip", f.names), table.Text(markup, []string{markup, "b", markup, "b", "b"}))
	b := newTab(t, f.runReport(t, engine, goengine.Request{Title: markup, Samples: samples}).HTML)
	b.runAction(chromedp.Navigate(b.url))
	b.runScript(drawAllPlots + `; for (const image of document.images) image.loading = "eager"`)

	requireStrings(t, "names", b.evaluateAll("#scans tbody th", "e.textContent"), f.names[:4]...)
	textSelector := "head title, h1, #summary dt, article:first-child h3 span:first-child, #notes li, option:checked, #color-legend span:first-of-type"
	requireStrings(t, "markup as text", b.evaluateAll(textSelector, "e.textContent"), slices.Repeat([]string{markup}, 7)...)
	requireStrings(t, "skipped files", b.evaluateAll("#skipped dt", "e.textContent"), f.names[4])
	requireStrings(t, "scripts", b.evaluateAll("script", "e.id"), "plot-data", "")
	b.runScript(`Promise.all(Array.from(document.images, image => image.decode()))`)
	requireStrings(t, "image widths", b.evaluateAll("img", "e.naturalWidth"), slices.Repeat([]string{"200"}, 8)...)
	requireStrings(t, "outlines", b.evaluateAll(".pair rect", "e.closest('article').id"), "chip-2")
	requireStrings(t, "broken links", slices.Compact(b.evaluateAll("a", "!document.querySelector(e.getAttribute('href'))")), "false")

	requireStrings(t, "by intensity", b.sortBy("Intensity"), markup, "chip1", "chip10", "chip9")
	requireStrings(t, "by descending intensity", b.sortBy("Intensity"), "chip9", "chip10", "chip1", markup)
	requireStrings(t, "by name", b.sortBy("Chip"), markup, "chip1", "chip9", "chip10")
	requireStrings(t, "by date", b.sortBy("Scanned"), markup, "chip10", "chip1", "chip9")
	requireStrings(t, "by descending date", b.sortBy("Scanned"), "chip1", "chip10", markup, "chip9")
	requireStrings(t, "by status", b.sortBy("Status")[:1], markup)
	requireStrings(t, "sorted headings", b.evaluateAll("[aria-sort]", "e.textContent"), "Status")
	requireStrings(t, "requests and console messages", b.getConsoleErrors())

	// The page's policy blocks even a script's request, and the test records it.
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](`fetch("other.txt").then(() => true, () => false)`, chromedp.EvalAwaitPromise)))(t)
	if !strings.Contains(strings.Join(b.getConsoleErrors(), "\n"), "Content Security Policy") {
		t.Errorf("console messages after a request = %q", b.getConsoleErrors())
	}
}

func TestPlotsInChromium(t *testing.T) {
	f := brain.readChips(t)
	request := f.withColumn("sex", brainSexes)
	request.Samples.Columns = append(request.Samples.Columns, table.Floats("age", []float64{41, 35, 62, 55, math.NaN(), 38, 47, 59}))
	b := newTab(t, f.runReport(t, f.newEngine(t, brain.model), request).HTML)
	b.runAction(chromedp.Navigate(b.url))
	b.runScript(drawAllPlots)

	requireStrings(t, "clipped elements", b.evaluateAll("html, .scroll", "e.scrollWidth > e.clientWidth"), "false", "false", "false")
	requireStrings(t, "plots", b.evaluateAll("#main-plots figure:has(svg) > figcaption", "e.textContent"), "Principal components", "Distances between chips",
		"Relative log expression (RLE)", "Normalized unscaled standard errors (NUSE)", "Raw intensities", "RNA degradation")
	requireStrings(t, "trend axes", slices.Compact(b.evaluateAll("#trend-plots figure",
		`Array.from(e.querySelectorAll("[aria-label^='x-axis'] text"), text => text.textContent)`)), "2001-08-24,2001-11-08,2001-12-20,Chips in order of scanning")
	requireStrings(t, "MA plots", b.evaluateAll(".ma [aria-label='y-axis label']", "e.textContent"), slices.Repeat([]string{"M: log2 change"}, 8)...)

	const dots = "#main-plots figure:first-child g[aria-label=dot] circle[fill]"
	countColors := func() int {
		return len(slices.Compact(slices.Sorted(slices.Values(b.evaluateAll(dots, "e.getAttribute('fill')")))))
	}
	b.runScript(`{
		const dot = document.querySelector("` + dots + `");
		dot.scrollIntoView({block: "center"});
		const {x, y} = dot.getBoundingClientRect();
		dot.dispatchEvent(new PointerEvent("pointermove", {clientX: x, clientY: y, pointerType: "mouse", bubbles: true}));
	}`)
	if tips := strings.Join(b.evaluateAll("g[aria-label=tip]", "e.textContent"), ""); !strings.Contains(tips, f.names[0]) || !strings.Contains(tips, "sex: M") {
		t.Errorf("tips = %q, expected the name and sex of %s", tips, f.names[0])
	}
	sexColorCount := countColors()
	b.runScript(`colorChoice.value = "age"; colorChoice.dispatchEvent(new Event("change")); ` + drawAllPlots)
	if sexColorCount != 2 || countColors() != 8 {
		t.Errorf("%d colors by sex and %d by age, expected 2 and 8", sexColorCount, countColors())
	}
	requireStrings(t, "requests and console messages", b.getConsoleErrors())
}

func TestSmallBatchesInChromium(t *testing.T) {
	f := generateChips(4, 60, 60, true)
	engine := f.newEngine(t, goengine.ModelRMA)
	for _, test := range []struct {
		indices           []int
		request           goengine.Request
		expectedPlotCount int
	}{
		{[]int{0}, goengine.Request{}, 2},
		{[]int{0, 1}, goengine.Request{}, 3},
		{[]int{0, 0, 0}, goengine.Request{}, 6},
		{[]int{0}, f.freezeReference(t, engine), 5},
	} {
		b := newTab(t, f.selectChips(test.indices...).runReport(t, engine, test.request).HTML)
		b.runAction(chromedp.Navigate(b.url))
		b.runScript(drawAllPlots)
		if plots := b.evaluateAll("#main-plots figure:has(svg) > figcaption", "e.textContent"); len(plots) != test.expectedPlotCount {
			t.Errorf("chips %v: plots = %q, expected %d", test.indices, plots, test.expectedPlotCount)
		}
		requireStrings(t, "requests and console messages", b.getConsoleErrors())
	}
}

// getCPUSeconds returns the CPU time of the page's main thread.
func (b *tab) getCPUSeconds() float64 {
	metrics := must(chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{}))(b).Metrics
	return metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })].Value
}

// BenchmarkLargePage builds the page of 1,000 chips, and then loads it, sorts a table and draws the six main plots.
func BenchmarkLargePage(b *testing.B) {
	chips := brain.readChips(b)
	request := goengine.Request{Task: goengine.TaskReport, Batch: chips.newRepeatedBatch(1000)}
	benchmarkPage(b, must(chips.newEngine(b, brain.model).Run(b.Context(), request))(b).HTML)
}

func benchmarkPage(b *testing.B, page []byte) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.Logf("page: %.1f MB; peak memory of the Go runtime: %d MB", float64(len(page))/1e6, memory.Sys/1e6)
	browser := newTab(b, page)
	must(chromedp.Call(browser.ctx, performance.Enable, performance.EnableParams{}))(b)
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"load", func() { browser.runAction(chromedp.Navigate(browser.url)); browser.runScript("") }},
		{"sort", func() { browser.sortBy("Noise"); browser.runScript("") }},
		{"plots", func() {
			browser.runScript(`document.getElementById("plots").scrollIntoView(); invalidatePlots(); document.querySelectorAll("#main-plots figure > div").forEach(drawIfStale)`)
		}},
	} {
		b.Run(step.name, func(b *testing.B) {
			start := browser.getCPUSeconds()
			for b.Loop() {
				step.run()
			}
			b.ReportMetric((browser.getCPUSeconds()-start)/float64(b.N), "cpu-s/op")
		})
	}
}

package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressBar draws the current stage on standard error, if that is a terminal.
type progressBar struct {
	isVisible bool
	stage     string
	bar       *progressbar.ProgressBar
}

func newProgressBar() *progressBar {
	return &progressBar{isVisible: term.IsTerminal(int(os.Stderr.Fd()))}
}

func (p *progressBar) update(stage string, done, total int) {
	p.draw(stage, int64(done), int64(total), false)
}

func (p *progressBar) updateBytes(fileName string, done, total int64) {
	p.draw(fileName, done, total, true)
}

func (p *progressBar) draw(stage string, done, total int64, isByteCount bool) {
	if !p.isVisible || total == 0 {
		return
	}
	if p.bar == nil || stage != p.stage {
		p.clear()
		p.stage = stage
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(stage),
			progressbar.OptionShowCount(), progressbar.OptionShowBytes(isByteCount),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(done) // a drawing error must not end the run
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}

package show

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// barDelay keeps quick jobs from flashing a bar.
const barDelay = 300 * time.Millisecond

// Progress returns a callback that prints lines if they were asked for, or draws a bar on a terminal. Else it is nil.
func (c *Console) Progress() func(stage string, done, total int) {
	if c.LogsProgress {
		return c.progressLines()
	}
	if file, ok := c.Stderr.(*os.File); ok && !c.Quiet && term.IsTerminal(int(file.Fd())) {
		return c.progressBar()
	}
	return nil
}

// progressLines prints "progress: 42% Fitting" whenever that text changes.
func (c *Console) progressLines() func(stage string, done, total int) {
	shown := ""
	return func(stage string, done, total int) {
		if text := fmt.Sprintf("%d%% %s", 100*done/max(1, total), stage); text != shown {
			shown = text
			c.Say("progress", text)
		}
	}
}

func (c *Console) progressBar() func(stage string, done, total int) {
	began, shown := time.Now(), ""
	return func(stage string, done, total int) {
		if time.Since(began) < barDelay {
			return
		}
		if c.bar == nil || stage != shown || done < int(c.bar.State().CurrentNum) {
			c.clearBar()
			shown, c.bar = stage, progressbar.NewOptions(total,
				progressbar.OptionSetWriter(c.Stderr), progressbar.OptionSetDescription(stage), progressbar.OptionSetWidth(30),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = c.bar.Set(done)
	}
}

func (c *Console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

package guard

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/process"
)

const largeMessage = 1 << 20

var returning atomic.Bool

// settle suits this process to idling for days beside a dozen of its kind. It waits, so that the start does not pay for it.
func settle() (cancel func() bool) {
	return time.AfterFunc(100*time.Millisecond, func() {
		runtime.GOMAXPROCS(2)
		debug.SetGCPercent(40)
		debug.FreeOSMemory()
		process.ShedProgramPages()
	}).Stop
}

// returnMemory soon gives back what a large message took, which an idle process would keep for minutes.
func returnMemory() {
	if returning.CompareAndSwap(false, true) {
		time.AfterFunc(time.Second, func() {
			returning.Store(false)
			debug.FreeOSMemory()
		})
	}
}

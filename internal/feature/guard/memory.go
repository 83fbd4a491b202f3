package guard

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const largeMessage = 1 << 20

var returning atomic.Bool

// keepSmall suits the runtime to a process that idles for days beside a dozen of its kind, and gives a way back.
func keepSmall() (restore func()) {
	percent, processors := debug.SetGCPercent(25), runtime.GOMAXPROCS(2)
	return func() {
		debug.SetGCPercent(percent)
		runtime.GOMAXPROCS(processors)
	}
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

package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestALargeHeapMayGrowByOnlyAQuarter(t *testing.T) {
	paceCollector()
	large := make([]byte, 64<<20)
	defer runtime.KeepAlive(large)
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for range 1000 { // the pace is set some time after a collection
		runtime.GC()
		if metrics.Read(percent); percent[0].Value.Uint64() == 25 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("it may grow by %d%%", percent[0].Value.Uint64())
}

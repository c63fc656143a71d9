package source

import (
	"testing"

	"pcraster/internal/vfs"
)

// By hand: an open member of 512 x 512 x 6 UInt16 keeps two blocks of 3 MiB and a decoder, so 64 MiB hold ten.
func TestTheVRTPoolFollowsThreadsAndMemory(t *testing.T) {
	t.Cleanup(func() { vfs.SetPoolSize(0) })
	mosaic := &Source{Traits: drivers["VRT"], files: make([]string, 101)}
	mosaic.members.handleBytes = drivers["GTiff"].HandleBytes(3 << 20)
	set := Set{sources: []*Source{mosaic}}
	for _, c := range []struct {
		threads, readers, size int
		memory                 int64
	}{{64, 9, 10, 64 << 20}, {2, 2, 10, 64 << 20}, {2, 2, vfs.UsualPool, 4096 << 20}, {64, 1, 2, 0}} {
		readers, bytes := set.PlanPool(func(*Source) bool { return true }, c.threads, c.memory)
		if readers != c.readers || vfs.PoolSize() != c.size || bytes != int64(c.size)*(6<<20+192<<10) {
			t.Errorf("%+v: %d readers share %d members in %d bytes", c, readers, vfs.PoolSize(), bytes)
		}
	}
}

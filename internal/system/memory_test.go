package system

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestMemoryLimit(t *testing.T) {
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		want   int64
	}{
		"no groups":             {"", nil, math.MaxInt64},
		"no limit":              {"0::/\n", map[string]string{"memory.max": "max\n"}, math.MaxInt64},
		"a container":           {"0::/\n", map[string]string{"memory.max": "1000\n"}, 1000},
		"a scheduler's job":     {"0::/job/step\n", map[string]string{"job/memory.max": "1000\n", "job/step/memory.max": "max\n"}, 1000},
		"a version 1 container": {"5:cpu:/docker/1\n4:memory:/docker/1\n", map[string]string{"memory/memory.limit_in_bytes": "1000\n"}, 1000},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for file, text := range c.files {
			root["sys/fs/cgroup/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := memoryLimit(root); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
}

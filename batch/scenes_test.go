package batch_test

import (
	"strings"
	"testing"

	"pcraster/batch"
)

func FuzzReadList(f *testing.F) {
	f.Add("\ufeff# scenes\r\n\"a b.tif\"\r\n\r\nc.tar")
	f.Fuzz(func(t *testing.T, text string) {
		names, _ := batch.ReadList(strings.NewReader(text))
		for _, name := range names {
			if name == "" || strings.ContainsAny(name, "\r\n") {
				t.Errorf("a scene is named %q", name)
			}
		}
	})
}

//go:build !linux

package system

import "os"

func preferLargePages([]byte) {}

// Reserve does nothing on this system.
func Reserve(*os.File, int64) error { return nil }

func syncFileSystem(string) (could bool, err error) { return false, nil }

//go:build !linux

package system

func syncFileSystem(string) (could bool, err error) { return false, nil }

package vfs

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// These are only names: nothing is requested.
func TestNamesSplitIntoFolderAndFile(t *testing.T) {
	for name, want := range map[string]struct {
		base, sibling string
		isRemote      bool
	}{
		"a.tif":                           {"a.tif", "b.tif", false},
		"in/what?.tif":                    {"what?.tif", "in/b.tif", false},
		"s3://bucket/in/a.tif":            {"a.tif", "/vsis3/bucket/in/b.tif", true},
		"HTTP://127.0.0.1/a.tif?sig=x/y":  {"a.tif", "/vsicurl/http://127.0.0.1/b.tif?sig=x/y", true},
		"/vsizip/{in.zip}/a.tif":          {"a.tif", "/vsizip/{in.zip}/b.tif", false},
		"/vsizip/{/vsigs/b/in.zip}/a.tif": {"a.tif", "/vsizip/{/vsigs/b/in.zip}/b.tif", true},
	} {
		folder, base := FolderOf(name)
		if base != want.base || folder.File("b.tif") != want.sibling || IsRemote(Path(name)) != want.isRemote {
			t.Errorf("%s is %s beside %s; remote: %v", name, base, folder.File("b.tif"), IsRemote(Path(name)))
		}
	}
}

func TestArchivesAreFoldersUnlessCut(t *testing.T) {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	err := archive.WriteHeader(&tar.Header{Name: "a.txt", Size: 5})
	_, _ = archive.Write([]byte("hello"))
	t.Chdir(t.TempDir())
	err = errors.Join(err, archive.Close(), os.WriteFile("whole.tar", data.Bytes(), 0o600))
	if err = errors.Join(err, os.WriteFile("cut.tar", data.Bytes()[:1024], 0o600)); err != nil {
		t.Fatal(err)
	}
	top, err := OpenArchive(Folder{}, "whole.tar")
	text, readErr := fs.ReadFile(top, "a.txt")
	if _, absent := top.Stat("b.txt"); err != nil || string(text) != "hello" || !errors.Is(absent, fs.ErrNotExist) {
		t.Errorf("read %q; the errors are %v, %v and, for an absent file, %v", text, err, readErr, absent)
	}
	if _, err = OpenArchive(Folder{}, "cut.tar"); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("a cut archive gives %v", err)
	}
}

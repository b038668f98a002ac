package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

var private = fstest.MapFS{"top/program": {Data: []byte("code"), Mode: 0o700}, "top/docs/text": {Data: []byte("words"), Mode: 0o600}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkEntries(t *testing.T, got []string) {
	t.Helper()
	if want := []string{"top/docs/text -rw-r--r-- words", "top/program -rwxr-xr-x code"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATarIsForEveryUser(t *testing.T) {
	var packed bytes.Buffer
	if err := writeTarGz(&packed, private); err != nil {
		t.Fatal(err)
	}
	var entries []string
	archive := tar.NewReader(must(gzip.NewReader(&packed)))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		entries = append(entries, fmt.Sprintf("%s %s %s", header.Name, header.FileInfo().Mode(), must(io.ReadAll(archive))))
	}
	checkEntries(t, entries)
}

func TestAZipIsForEveryUser(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.zip")
	if err := write(path, private); err != nil {
		t.Fatal(err)
	}
	var entries []string
	archive := must(zip.OpenReader(path))
	defer archive.Close()
	for _, file := range archive.File {
		entries = append(entries, fmt.Sprintf("%s %s %s", file.Name, file.Mode(), must(io.ReadAll(must(file.Open())))))
	}
	checkEntries(t, entries)
}

func TestAnUnknownKindOfArchiveIsRefused(t *testing.T) {
	if write(filepath.Join(t.TempDir(), "a.rar"), private) == nil {
		t.Error("got no error")
	}
}

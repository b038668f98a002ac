// Archive packs a folder's contents as a .tar.gz or a .zip, for make package. Unlike tar and zip, it is wherever Go is,
// and records nothing of the user who runs it.
//
//	archive FILE FOLDER
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: archive FILE FOLDER")
	}
	if err := write(os.Args[1], os.DirFS(os.Args[2])); err != nil {
		log.Fatal(err)
	}
}

func write(path string, files fs.FS) error {
	pack := writeTarGz
	if strings.HasSuffix(path, ".zip") {
		pack = writeZip
	} else if !strings.HasSuffix(path, ".tar.gz") {
		return fmt.Errorf("%s ends in neither .tar.gz nor .zip", path)
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(pack(out, files), out.Close())
}

func writeTarGz(out io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	err := copyFiles(files, func(name string, mode fs.FileMode, info fs.FileInfo) (io.Writer, error) {
		return archive, archive.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: info.Size(), ModTime: info.ModTime()})
	})
	return errors.Join(err, archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, files fs.FS) error {
	archive := zip.NewWriter(out)
	err := copyFiles(files, func(name string, mode fs.FileMode, info fs.FileInfo) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
		header.SetMode(mode)
		return archive.CreateHeader(header)
	})
	return errors.Join(err, archive.Close())
}

// copyFiles gives each file a mode that does not depend on the umask.
func copyFiles(files fs.FS, begin func(name string, mode fs.FileMode, info fs.FileInfo) (io.Writer, error)) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if info.Mode()&0o100 != 0 {
			mode = 0o755
		}
		out, err := begin(name, mode, info)
		if err == nil {
			_, err = out.Write(content)
		}
		return err
	})
}

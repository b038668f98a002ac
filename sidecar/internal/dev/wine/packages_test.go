//go:build wine && linux

package wine

import (
	"os"
	"path"
	"path/filepath"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
)

// deleteAsOnOldWindows is added to each package's tests. Wine 8 lacks the newer call, with which t.TempDir cleans up.
const deleteAsOnOldWindows = `
import _ "unsafe"

//go:linkname deleteatFallback internal/syscall/windows.TestDeleteatFallback
var deleteatFallback bool

func init() { deleteatFallback = true }
`

// These packages read files or paths, need no git, and are quick.
func TestPackagesPassTheirOwnTests(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"location", "sqlfile", "source/cursor", "source/claudecode", "source/codex", "source/internal/sessionlog"} {
		t.Run(name, func(t *testing.T) {
			dir, scratch := filepath.Join(opiktest.RepositoryRoot(), "sidecar", "internal", name), t.TempDir()
			added, overlay, tests := filepath.Join(scratch, "added.go"), filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "tests.exe")
			apptest.Must(t, os.WriteFile(added, []byte("package "+path.Base(name)+"_test\n"+deleteAsOnOldWindows), 0o600))
			replace := cursortest.Object{"Replace": map[string]string{filepath.Join(dir, "wine_test.go"): added}}
			apptest.Must(t, os.WriteFile(overlay, []byte(cursortest.JSON(replace)), 0o600))
			build := wine.goForWindows("test", "-c", "-vet=off", "-overlay", overlay, "-ldflags", "-s -checklinkname=0", "-o", tests, dir)
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			run := wine.command("wine", tests)
			run.Dir = dir
			out, err := run.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			apptest.Says(t, string(out), "PASS", "!no tests to run")
		})
	}
}

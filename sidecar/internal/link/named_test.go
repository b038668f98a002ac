package link

import (
	"slices"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

func TestEveryShellOfWindowsNamesAFile(t *testing.T) {
	for _, command := range []string{
		`type "c:\Users\Ann Ng\vault\key.txt"`,
		`type "\\?\C:\Users\Ann Ng\vault\key.txt"`,
		`type "%USERPROFILE%\vault\key.txt"`,
		`Get-Content $env:UserProfile\vault\key.txt`,
		`Get-Content ~\vault\key.txt`,
		`cat /c/Users/Ann\ Ng/vault/key.txt`,
		`wsl cat "/mnt/c/Users/Ann Ng/vault/key.txt"`,
		`cd "/c/Users/Ann Ng" && cat vault/key.txt`,
		`CD /D "C:\Users\Ann Ng\vault" && type key.txt`,
		`Set-Location -Path $HOME; cat vault\key.txt`,
	} {
		named := PathsNamedBy(&chat.Tool{Kind: chat.ToolShell, Command: command}, `C:\Users\Ann Ng`)
		if !slices.Contains(lists.Map(named, location.Parse), `C:\Users\Ann Ng\vault\key.txt`) {
			t.Errorf("%s names only %q", command, named)
		}
	}
}

// A window of Windows may be open on WSL or another machine, where such a path is no drive's.
func TestAPathThatLooksLikeADriveIsAlsoNamedAsWritten(t *testing.T) {
	for command, want := range map[string]string{
		"cat /mnt/c/vault/key.txt":       "/mnt/c/vault/key.txt",
		"cd /w/ann && cat vault/key.txt": "/w/ann/vault/key.txt",
	} {
		if named := PathsNamedBy(&chat.Tool{Kind: chat.ToolShell, Command: command}, `C:\Users\Ann`); !slices.Contains(named, want) {
			t.Errorf("%s names only %q", command, named)
		}
	}
}

package cursor

import (
	"path/filepath"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// project is a folder under ~/.cursor/projects. Its name is a lossy key, so several working folders may share it.
type project struct {
	key string
	// folders are the one that Cursor recorded, if trusted is set, or else all on this machine that fit the key.
	folders []string
	trusted bool
}

func trustPath(dir string) string { return filepath.Join(dir, ".workspace-trusted") }

func (r *Reader) projectAt(dir string) project {
	p := project{key: projectKey(filepath.Base(dir))}
	trust, _ := readObject(trustPath(dir)) // many projects have none
	named := absolute(uriOf(trust["workspacePath"]))
	if named == "" || !p.fits(named) {
		p.folders = r.sights().foldersWithKey(p.key)
	}
	if named != "" && len(p.folders) == 0 {
		p.folders, p.trusted = []string{named}, true
	}
	return p
}

func (p project) fits(folder string) bool { return slices.Contains(folderKeys(folder), p.key) }

// place adds the project's folder to what a chat's messages tell. Where several fit, they are only candidates.
func (p project) place(told chat.Place, turns []chat.Turn) chat.Place {
	folders := lists.Filter(told.Folders, p.fits)
	if len(folders) == 0 {
		if folders = slices.Clone(p.folders); !p.trusted {
			folders = append(folders, p.otherFoldersUsed(turns)...)
		}
	}
	place := chat.Place{FolderKeys: []string{p.key}}
	if len(folders) == 1 {
		place.Folders = folders
	} else {
		place.Candidates = folders
	}
	return place.Merge(told)
}

// otherFoldersUsed finds the folders that fit the key and are gone, by the paths that the chat used. They matter only
// where the chat could be taken for one of a folder that is there.
func (p project) otherFoldersUsed(turns []chat.Turn) (folders []string) {
	known := lists.Map(p.folders, location.Parse)
	for _, turn := range turns {
		for _, step := range turn.Steps {
			if len(known) == 0 || step.Tool == nil || !location.IsAbs(step.Tool.Path) {
				continue
			}
			file := location.Parse(step.Tool.Path)
			for folder := range file.Upward() {
				if slices.ContainsFunc(known, func(other location.Location) bool { return other.Contains(file) }) {
					break
				}
				if p.fits(string(folder)) {
					folders, known = append(folders, string(folder)), append(known, folder)
				}
			}
		}
	}
	return folders
}

package cursor

import (
	"cmp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// place gathers what the record's own fields say of where the chat happened.
func (r record) place() chat.Place {
	place := chat.Place{
		Worktree: absolute(uriOf(r.fields["gitWorktree"].Get("worktreePath"))),
		Folders:  r.folders(),
		Branches: r.branches(),
		Files:    r.editedFiles(),
	}
	for entry := range r.fields["trackedGitRepos"].Items() {
		if path := absolute(uriOf(entry.Get("repoPath"))); path != "" {
			place.Repos = append(place.Repos, chat.TrackedRepo{Path: path, Branches: branchesOf(slices.Collect(entry.Get("branches").Items()))})
		}
	}
	return place
}

func (r record) folders() []string {
	for _, workspace := range []rawjson.Value{r.fields["workspaceIdentifier"], r.fields["agentLocation"].Get("environment")} {
		if folders := openedFolders(uriOf(workspace.Get("uri"))); len(folders) > 0 {
			return folders
		}
		if folders := workspaceFolders(uriOf(workspace.Get("configPath"))); len(folders) > 0 {
			return folders
		}
	}
	return nil
}

func (r record) branches() []chat.RecordedBranch {
	entries := slices.AppendSeq([]rawjson.Value{r.fields["activeBranch"]}, r.fields["branches"].Items())
	return branchesOf(append(entries,
		r.fields["prBranchName"], r.fields["committedToBranch"], r.fields["lastMessageSentOnBranch"],
		r.fields["createdOnBranch"], r.fields["gitWorktree"].Get("branchName")))
}

// branchesOf takes names and objects, and gives each branch once, the one used last first.
func branchesOf(entries []rawjson.Value) []chat.RecordedBranch {
	var branches []chat.RecordedBranch
	for _, entry := range entries {
		name := strings.TrimPrefix(cmp.Or(entry.Get("branchName"), entry).Text(), "refs/heads/")
		if name != "" && name != "HEAD" {
			branches = append(branches, chat.RecordedBranch{Name: name, At: entry.Get("lastInteractionAt").Time()})
		}
	}
	slices.SortStableFunc(branches, func(a, b chat.RecordedBranch) int { return b.At.Compare(a.At) })
	return chat.Place{}.Merge(chat.Place{Branches: branches}).Branches
}

func (r record) editedFiles() []string {
	var files []string
	for _, byFile := range []rawjson.Value{r.fields["originalFileStates"], r.fields["codeBlockData"]} {
		for file := range byFile.Fields() {
			files = append(files, absolute(location.Split(file)))
		}
	}
	for created := range r.fields["newlyCreatedFiles"].Items() {
		files = append(files, absolute(uriOf(created.Get("uri"))))
	}
	return lists.Distinct(files)
}

// layoutFolders reads the roots of the folder listings that were sent with a prompt.
func layoutFolders(context rawjson.Object, host string) []string {
	var folders []string
	for layout := range context["projectLayouts"].Items() {
		if root := absolute(uriOf(layout.Inner().Get("listDirV2Result", "directoryTreeRoot", "absPath"))); root != "" {
			folders = append(folders, onMachineOf(host, root))
		}
	}
	return folders
}

// withMachine turns the bare paths of a remote window into URIs, lest they be taken for folders of this machine.
func withMachine(place chat.Place) chat.Place {
	host := machineOf(place)
	place.Worktree = onMachineOf(host, place.Worktree)
	for i, repo := range place.Repos {
		place.Repos[i].Path = onMachineOf(host, repo.Path)
	}
	return place
}

// machineOf is a location on the machine that the chat worked on.
func machineOf(place chat.Place) string { return cmp.Or(slices.Concat(place.Folders, place.Files)...) }

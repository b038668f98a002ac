package forgetest

import (
	"fmt"

	"backstory/protocol"
)

type object = map[string]any

// repoJSON is null for a repository that is gone.
func (f *Forge) repoJSON(name string) object {
	id := f.repoID(name)
	if id == 0 {
		return nil
	}
	repo := f.repos[id-1]
	if f.kind == protocol.ForgeGitLab {
		visibility := map[bool]string{true: "public", false: "private"}[repo.Public]
		return object{"id": id, "path_with_namespace": repo.Name, "default_branch": "main", "visibility": visibility,
			"forked_from_project": f.repoJSON(repo.Parent)}
	}
	return object{"id": id, "full_name": repo.Name, "default_branch": "main", "private": !repo.Public, "parent": f.repoJSON(repo.Parent)}
}

func (f *Forge) pullURL(p *Pull) string {
	route := map[protocol.ForgeKind]string{protocol.ForgeGitHub: "pull", protocol.ForgeGitLab: "-/merge_requests", protocol.ForgeGitea: "pulls"}
	return fmt.Sprintf("http://%s/%s/%s/%d", f.Host, p.Repo, route[f.kind], p.number)
}

func (f *Forge) pullJSON(p *Pull) object {
	title, state := "Merge "+p.Head, map[bool]string{true: "closed", false: "open"}[p.Closed]
	if f.kind == protocol.ForgeGitLab {
		if !p.Closed {
			state = "opened"
		} else if p.MergeCommit != "" {
			state = "merged"
		}
		return object{"iid": p.number, "title": title, "state": state, "web_url": f.pullURL(p),
			"author": object{"id": p.Author, "username": Logins[p.Author]}, "source_branch": p.Head, "target_branch": p.Base,
			"source_project_id": f.repoID(p.HeadRepo), "target_project_id": f.repoID(p.Repo), "sha": p.HeadCommit, "merge_commit_sha": p.MergeCommit}
	}
	pull := object{"number": p.number, "title": title, "state": state, "html_url": f.pullURL(p), "user": object{"id": p.Author, "login": Logins[p.Author]},
		"head": object{"ref": p.Head, "repo": f.repoJSON(p.HeadRepo), "sha": p.HeadCommit}, "base": object{"ref": p.Base, "repo": f.repoJSON(p.Repo)}}
	if p.MergeCommit != "" {
		pull["merged"], pull["merged_at"], pull["merge_commit_sha"] = true, "2026-01-01T00:00:00Z", p.MergeCommit
	}
	return pull
}

func (f *Forge) commentJSON(c *Comment) object {
	if f.kind == protocol.ForgeGitLab {
		return object{"id": c.ID, "body": c.Body, "author": object{"id": c.Author}, "system": false}
	}
	return object{"id": c.ID, "body": c.Body, "user": object{"id": c.Author},
		"html_url": fmt.Sprintf("%s#issuecomment-%d", f.pullURL(c.pull), c.ID)}
}

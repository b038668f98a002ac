package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"backstory/protocol"
)

type gitlabAPI struct{ client *gitlab.Client }

// unlimited leaves rate limits to the transport, which tells the user when it waits.
type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func newGitLab(h host, token string, client *http.Client) (api, error) {
	// The client's own retries would repeat a POST that may have been carried out.
	gl, err := gitlab.NewClient(token, gitlab.WithBaseURL(h.apiURL()), gitlab.WithHTTPClient(client),
		gitlab.WithoutRetries(), gitlab.WithCustomLimiter(unlimited{}), gitlab.WithUserAgent(userAgent))
	return gitlabAPI{gl}, err
}

func project(ref repoRef) any {
	if ref.id != 0 {
		return ref.id
	}
	return ref.name
}

func gitlabPage(page int) gitlab.ListOptions {
	return gitlab.ListOptions{Page: int64(page), PerPage: pageSize}
}

func gitlabHasMore(response *gitlab.Response) bool {
	return response != nil && (response.NextPage != 0 || response.NextLink != "")
}

func (g gitlabAPI) currentUser(ctx context.Context) (int64, error) {
	user, _, err := g.client.Users.CurrentUser(gitlab.WithContext(ctx))
	if user == nil {
		return 0, err
	}
	return user.ID, err
}

func (g gitlabAPI) repository(ctx context.Context, ref repoRef) (repository, error) {
	found, _, err := g.client.Projects.GetProject(project(ref), nil, gitlab.WithContext(ctx))
	if found == nil {
		return repository{}, err
	}
	repo := repository{
		repoRef: repoRef{found.ID, found.PathWithNamespace}, defaultBranch: found.DefaultBranch,
		public: found.Visibility != gitlab.PrivateVisibility && found.Visibility != gitlab.InternalVisibility,
	}
	if parent := found.ForkedFromProject; parent != nil {
		repo.parent = repoRef{parent.ID, parent.PathWithNamespace}
	}
	return repo, err
}

func (g gitlabAPI) pulls(ctx context.Context, target repoRef, filter pullFilter) ([]pull, error) {
	options := gitlab.ListProjectMergeRequestsOptions{SourceBranch: protocol.Known(filter.branch)}
	if filter.open {
		options.State = new("opened")
	}
	return allPages(pullID, func(page int) ([]pull, bool, error) {
		options.ListOptions = gitlabPage(page)
		found, response, err := g.client.MergeRequests.ListProjectMergeRequests(project(target), &options, gitlab.WithContext(ctx))
		return convert(found, gitlabPull), !filter.firstPage && gitlabHasMore(response), err
	})
}

func (g gitlabAPI) pull(ctx context.Context, target repoRef, number int) (pull, error) {
	found, _, err := g.client.MergeRequests.GetMergeRequest(project(target), int64(number), nil, gitlab.WithContext(ctx))
	if found == nil {
		return pull{}, err
	}
	return gitlabPull(&found.BasicMergeRequest), err
}

func (g gitlabAPI) pullsOfCommit(ctx context.Context, target repoRef, hash string) ([]pull, error) {
	found, _, err := g.client.Commits.ListMergeRequestsByCommit(project(target), hash, gitlab.WithContext(ctx))
	return convert(found, gitlabPull), err
}

// comments keeps system notes, without their text, so that a page of nothing else does not end the list.
func (g gitlabAPI) comments(ctx context.Context, on pull) ([]comment, error) {
	return allPages(commentID, func(page int) ([]comment, bool, error) {
		options := gitlab.ListMergeRequestNotesOptions{ListOptions: gitlabPage(page), Sort: new("asc")}
		found, response, err := g.client.Notes.ListMergeRequestNotes(project(on.target), int64(on.number), &options, gitlab.WithContext(ctx))
		return convert(found, func(note *gitlab.Note) comment { return gitlabComment(on, note) }), gitlabHasMore(response), err
	})
}

func (g gitlabAPI) createComment(ctx context.Context, on pull, body string) (comment, error) {
	options := gitlab.CreateMergeRequestNoteOptions{Body: &body}
	note, _, err := g.client.Notes.CreateMergeRequestNote(project(on.target), int64(on.number), &options, gitlab.WithContext(ctx))
	return gitlabComment(on, note), err
}

func (g gitlabAPI) editComment(ctx context.Context, on pull, id int64, body string) error {
	options := gitlab.UpdateMergeRequestNoteOptions{Body: &body}
	_, _, err := g.client.Notes.UpdateMergeRequestNote(project(on.target), int64(on.number), id, &options, gitlab.WithContext(ctx))
	return err
}

func (g gitlabAPI) deleteComment(ctx context.Context, on pull, id int64) error {
	_, err := g.client.Notes.DeleteMergeRequestNote(project(on.target), int64(on.number), id, gitlab.WithContext(ctx))
	return err
}

func gitlabPull(m *gitlab.BasicMergeRequest) pull {
	p := pull{
		number: int(m.IID), title: m.Title, url: m.WebURL, open: m.State == "opened",
		head: repoRef{id: m.SourceProjectID}, headBranch: m.SourceBranch, baseBranch: m.TargetBranch,
		merged: m.State == "merged", headCommit: m.SHA, mergeCommit: cmp.Or(m.SquashCommitSHA, m.MergeCommitSHA),
	}
	if m.Author != nil {
		p.author, p.login = m.Author.ID, m.Author.Username
	}
	return p
}

func gitlabComment(on pull, note *gitlab.Note) comment {
	switch {
	case note == nil:
		return comment{}
	case note.System:
		return comment{id: note.ID}
	}
	return comment{id: note.ID, author: note.Author.ID, body: note.Body, url: fmt.Sprintf("%s#note_%d", on.url, note.ID)}
}

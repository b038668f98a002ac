package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"backstory/protocol"
)

type answer struct {
	status int
	body   any
	header http.Header
}

func found(body any) answer { return answer{status: http.StatusOK, body: body} }

func refuse(status int, message string) answer {
	return answer{status: status, body: object{"message": cmp.Or(message, http.StatusText(status))}}
}

// dialect is a forge's routes. Each pattern below repo matches the rest of the path.
type dialect struct {
	root                           string
	repo                           *regexp.Regexp
	pulls, pull, comments, comment *regexp.Regexp
	edit, commits                  string
}

func (f *Forge) dialect() dialect {
	re := regexp.MustCompile
	if f.kind == protocol.ForgeGitLab {
		return dialect{"/api/v4", re(`^/projects/([^/]+)(.*)$`), re(`^/merge_requests$`), re(`^/merge_requests/(\d+)$`),
			re(`^/merge_requests/(\d+)/notes$`), re(`^/merge_requests/\d+/notes/(\d+)$`), http.MethodPut, "/repository/commits/"}
	}
	d := dialect{"/api/v3", re(`^/repos/([^/]+/[^/]+)(.*)$`), re(`^/pulls$`), re(`^/pulls/(\d+)$`),
		re(`^/issues/(\d+)/comments$`), re(`^/issues/comments/(\d+)$`), http.MethodPatch, "/commits/"}
	if f.kind == protocol.ForgeGitea {
		d.root = "/api/v1"
	} else if f.Host == "github.com" {
		d.root = ""
	}
	return d
}

func (f *Forge) route(r *http.Request, request Request) answer {
	user := map[string]int64{Token: Me, ReadOnlyToken: Me, SomeonesToken: Someone, AppToken: Bot}[request.Token]
	d := f.dialect()
	path, underRoot := strings.CutPrefix(r.URL.EscapedPath(), d.root)
	match := d.repo.FindStringSubmatch(path)
	switch {
	case user == 0:
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case request.Token == ReadOnlyToken && r.Method != http.MethodGet:
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	case user == Bot && path == "/user":
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	case f.kind == protocol.ForgeGitHub && request.Call == "POST "+strings.TrimSuffix(d.root, "/v3")+"/graphql":
		return found(object{"data": object{"viewer": object{"databaseId": user}}})
	case underRoot && path == "/user":
		return found(object{"id": user})
	case !underRoot || match == nil || f.repoID(match[1]) == 0:
		return refuse(http.StatusNotFound, "")
	}
	return f.routeInRepo(r, f.repos[f.repoID(match[1])-1], match[2], user, gjson.Get(request.Body, "body").String())
}

func (f *Forge) routeInRepo(r *http.Request, repo Repo, path string, user int64, text string) answer {
	d, pulls := f.dialect(), f.pullsOf(repo.Name)
	number := func(route *regexp.Regexp) (n int) {
		if match := route.FindStringSubmatch(path); match != nil {
			n, _ = strconv.Atoi(match[1]) // the route allows only digits
		}
		return n
	}
	exists := func(n int) bool { return n >= 1 && n <= len(pulls) }
	switch n := number(d.comments); {
	case len(text) > f.maxBytes:
		return f.tooLong()
	case path == "":
		return found(f.repoJSON(repo.Name))
	case d.pulls.MatchString(path):
		return f.listPulls(r, pulls)
	case strings.HasPrefix(path, d.commits):
		return f.pullsOfCommit(pulls, strings.TrimPrefix(path, d.commits))
	case exists(number(d.pull)):
		return found(f.pullJSON(pulls[number(d.pull)-1]))
	case exists(n) && r.Method == http.MethodPost:
		return answer{status: http.StatusCreated, body: f.commentJSON(f.addComment(pulls[n-1], user, text))}
	case exists(n):
		return f.listComments(r, pulls[n-1])
	}
	at := slices.IndexFunc(f.comments, func(c *Comment) bool { return c.ID == int64(number(d.comment)) && c.pull.Repo == repo.Name })
	switch {
	case at >= 0 && r.Method == d.edit:
		f.comments[at].Body = text
		return found(f.commentJSON(f.comments[at]))
	case at >= 0 && r.Method == http.MethodDelete:
		f.comments = slices.Delete(f.comments, at, at+1)
		return answer{status: http.StatusNoContent}
	}
	return refuse(http.StatusNotFound, "")
}

// pullsOfCommit knows a pull request by its last commit and its merge. Gitea knows only the merge, and gives one.
func (f *Forge) pullsOfCommit(pulls []*Pull, path string) answer {
	hash, route, _ := strings.Cut(path, "/")
	items := []object{}
	for _, p := range pulls {
		if hash == p.MergeCommit || hash == p.HeadCommit && f.kind != protocol.ForgeGitea {
			items = append(items, f.pullJSON(p))
		}
	}
	switch {
	case f.kind == protocol.ForgeGitea && route == "pull" && len(items) > 0:
		return found(items[0])
	case f.kind == protocol.ForgeGitHub && route == "pulls", f.kind == protocol.ForgeGitLab && route == "merge_requests":
		return found(items)
	default:
		return refuse(http.StatusNotFound, "")
	}
}

// repoID counts from 1. It takes a name, escaped or not, or on GitLab an id.
func (f *Forge) repoID(name string) int {
	if id, err := strconv.Atoi(name); err == nil && id <= len(f.repos) {
		return id
	}
	name, _ = url.PathUnescape(name) // a bad escape names no repository
	return slices.IndexFunc(f.repos, func(r Repo) bool { return strings.EqualFold(r.Name, name) }) + 1
}

func (f *Forge) tooLong() answer {
	switch f.kind {
	case protocol.ForgeGitLab:
		return refuse(http.StatusBadRequest, `400 Bad request - Note {:note=>["is too long (maximum is 1000000 characters)"]}`)
	case protocol.ForgeGitea: // its proxy answers
		return answer{status: http.StatusRequestEntityTooLarge}
	default:
		return answer{status: http.StatusUnprocessableEntity, body: object{
			"message": "Validation Failed", "errors": []object{{"message": "Body is too long (maximum is 65536 characters)"}},
		}}
	}
}

func (f *Forge) listPulls(r *http.Request, pulls []*Pull) answer {
	query := r.URL.Query()
	var items []object
	for _, p := range slices.Backward(pulls) {
		owner, _, _ := strings.Cut(p.HeadRepo, "/")
		head, source, state := query.Get("head"), query.Get("source_branch"), query.Get("state")
		switch {
		case state != "" && p.Closed != (state == "closed"):
		case f.kind == protocol.ForgeGitHub && strings.Contains(head, ":") && head != owner+":"+p.Head:
		case f.kind == protocol.ForgeGitLab && source != "" && source != p.Head:
		default:
			items = append(items, f.pullJSON(p))
		}
	}
	return f.page(r, items)
}

func (f *Forge) listComments(r *http.Request, pull *Pull) answer {
	items := []object{}
	for _, c := range f.comments {
		if c.pull == pull {
			items = append(items, f.commentJSON(c))
		}
	}
	if f.kind == protocol.ForgeGitea { // every page is the whole list
		return found(items)
	}
	if f.kind == protocol.ForgeGitLab && r.URL.Query().Get("sort") != "asc" {
		slices.Reverse(items)
	}
	return f.page(r, items)
}

func (f *Forge) page(r *http.Request, items []object) answer {
	query := r.URL.Query()
	number := func(name string, usual int) int {
		n, _ := strconv.Atoi(query.Get(name)) // absent is 0
		return cmp.Or(n, usual)
	}
	page, size := number("page", 1), min(number("per_page", 30), 100)
	if f.kind == protocol.ForgeGitea {
		size = min(number("limit", 30), 50)
	}
	a := found(append([]object{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...))
	a.header = http.Header{}
	if f.kind == protocol.ForgeGitea {
		a.header.Set("X-Total-Count", strconv.Itoa(len(items)))
	} else if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		// As behind a badly set-up proxy, the link is to a name that the client was not given.
		a.header.Set("Link", fmt.Sprintf(`<http://127.0.0.1:0%s?%s>; rel="next"`, r.URL.EscapedPath(), query.Encode()))
		if f.kind == protocol.ForgeGitLab {
			a.header.Set("X-Next-Page", query.Get("page"))
		}
	}
	return a
}

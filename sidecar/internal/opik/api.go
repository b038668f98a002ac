package opik

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

const pageSize = 200

// Verify checks the address, the key and the workspace. It writes nothing.
func (c *Client) Verify(ctx context.Context) error {
	check := post("/auth", struct{}{})
	check.once = true
	if err := c.call(ctx, check, nil); err != nil {
		return c.explain(err)
	}
	// Any server can answer with an empty success; only Opik lists traces.
	_, err := c.thread(ctx, "backstory-connection-check")
	return c.explain(err)
}

func (c *Client) checkAccess(ctx context.Context) error {
	return c.call(ctx, post("/auth", struct{}{}), nil)
}

// ProjectPage looks up the project's page, which needs its id and the workspace's real name.
func (c *Client) ProjectPage(ctx context.Context) (ProjectPage, error) {
	var project struct {
		ID string `json:"id"`
	}
	err := c.call(ctx, post("/projects/retrieve", map[string]string{"name": c.config.Project}), &project)
	if isNotFound(err) {
		return "", protocol.NewProblem(protocol.ProblemNotFound, "Opik at %s has no project %q. Sync a chat to it first.", c.config.Host(), c.config.Project)
	}
	if err != nil {
		return "", c.explain(err)
	}
	workspace := struct {
		Name string `json:"workspace_name"`
	}{c.config.Workspace}
	if c.config.Workspace == defaultWorkspace && c.config.key != "" {
		if err := c.call(ctx, get("/auth/workspace"), &workspace); err != nil && !isNotFound(err) {
			return "", c.explain(err)
		}
	}
	return c.config.projectPage(workspace.Name, project.ID), nil
}

func isNotFound(err error) bool { return refusalIn(err).status == http.StatusNotFound }

// thread lists a chat's traces, in the order of Opik's thread view.
func (c *Client) thread(ctx context.Context, chatID string) ([]*stored, error) {
	traces, err := c.list(ctx, "/traces", filter("thread_id", chatID))
	return slices.DeleteFunc(traces, func(trace *stored) bool { return trace.ThreadID != chatID }), err
}

func (c *Client) spans(ctx context.Context, traceID string) ([]*stored, error) {
	spans, err := c.list(ctx, "/spans", url.Values{"trace_id": {traceID}})
	return slices.DeleteFunc(spans, func(span *stored) bool { return span.TraceID != traceID }), err
}

// trace returns nil if there is no such trace.
func (c *Client) trace(ctx context.Context, id string) (*stored, error) {
	found := new(stored)
	if err := c.call(ctx, get("/traces/"+id+"?strip_attachments=true"), found); err != nil {
		if isNotFound(err) {
			return nil, nil
		}
		return nil, err
	}
	return found, nil
}

// hasThread is not a list read.
func (c *Client) hasThread(ctx context.Context, chatID string) (bool, error) {
	err := c.call(ctx, post("/traces/threads/retrieve", object{"project_name": c.config.Project, "thread_id": chatID, "truncate": true}), nil)
	if isMissing(err) {
		return false, nil
	}
	return err == nil, err
}

func filter(field, value string) url.Values {
	return url.Values{"filters": {string(encode([]object{{"field": field, "operator": "=", "value": value}}))}}
}

func (c *Client) list(ctx context.Context, path string, query url.Values) ([]*stored, error) {
	var rows []*stored
	seen := map[string]bool{}
	for number := 1; ; number++ {
		page, total, err := c.page(ctx, path, query, number, pageSize)
		if err != nil {
			return nil, err
		}
		before := len(rows)
		for _, row := range page {
			if !seen[row.ID] {
				seen[row.ID] = true
				rows = append(rows, row)
			}
		}
		if len(rows) == before || len(rows) >= total {
			slices.SortFunc(rows, byID)
			return rows, nil
		}
	}
}

// page is one list read.
func (c *Client) page(ctx context.Context, path string, query url.Values, number, size int) (rows []*stored, total int, err error) {
	query.Set("project_name", c.config.Project)
	query.Set("page", strconv.Itoa(number))
	query.Set("size", strconv.Itoa(size))
	query.Set("exclude", `["input","output"]`)
	query.Set("strip_attachments", "true")
	if err := c.waitToList(ctx, path); err != nil {
		return nil, 0, err
	}
	var page struct {
		Total   *int     `json:"total"`
		Content []stored `json:"content"`
	}
	switch err := c.call(ctx, get(path+"?"+query.Encode()), &page); {
	case number == 1 && isNotFound(err):
		return nil, 0, nil // the first write makes the project
	case err != nil:
		return nil, 0, err
	case page.Total == nil:
		return nil, 0, errNotOpik
	}
	return lists.Map(page.Content, func(row stored) *stored { return &row }), *page.Total, nil
}

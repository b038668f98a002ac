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
	filter := []map[string]string{{"field": "thread_id", "operator": "=", "value": chatID}}
	traces, err := c.list(ctx, "/traces", url.Values{"filters": {string(encode(filter))}})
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

func (c *Client) list(ctx context.Context, path string, query url.Values) ([]*stored, error) {
	query.Set("project_name", c.config.Project)
	query.Set("size", strconv.Itoa(pageSize))
	query.Set("exclude", `["input","output"]`)
	query.Set("strip_attachments", "true")
	var rows []*stored
	seen := map[string]bool{}
	for number := 1; ; number++ {
		var page struct {
			Total   *int     `json:"total"`
			Content []stored `json:"content"`
		}
		query.Set("page", strconv.Itoa(number))
		err := c.call(ctx, get(path+"?"+query.Encode()), &page)
		switch {
		case number == 1 && isNotFound(err):
			return nil, nil // the first write makes the project
		case err != nil:
			return nil, err
		case page.Total == nil:
			return nil, errNotOpik
		}
		before := len(rows)
		for _, row := range page.Content {
			if !seen[row.ID] {
				seen[row.ID] = true
				rows = append(rows, &row)
			}
		}
		if len(rows) == before || len(rows) >= *page.Total {
			slices.SortFunc(rows, byID)
			return rows, nil
		}
	}
}

func (c *Client) deleteTraces(ctx context.Context, ids []string) error {
	for some := range slices.Chunk(ids, maxBatchRows) {
		if err := c.call(ctx, post("/traces/delete", map[string]any{"ids": some}), nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) deleteThread(ctx context.Context, chatID string) error {
	err := c.call(ctx, post("/traces/threads/delete", map[string]any{"project_name": c.config.Project, "thread_ids": []string{chatID}}), nil)
	if !isNotFound(err) && refusalIn(err).status != http.StatusMethodNotAllowed {
		return err
	}
	// An older server lacks that call, or there is no such project, or the address is wrong.
	if err := c.call(ctx, post("/auth", struct{}{}), nil); err != nil {
		return err
	}
	traces, err := c.thread(ctx, chatID)
	if err != nil {
		return err
	}
	return c.deleteTraces(ctx, lists.Map(traces, func(trace *stored) string { return trace.ID }))
}

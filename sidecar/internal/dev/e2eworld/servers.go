package main

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

const owner = "example"

func (w *world) startServers() {
	w.github = forgetest.New(protocol.ForgeGitHub, "")
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if w.githubSilent.Load() {
			<-request.Context().Done()
			return
		}
		w.github.ServeHTTP(reply, request)
	}))
	w.Cleanup(server.Close)
	w.github.Host = server.Listener.Addr().String()

	w.opik = opiktest.Start(opiktest.Cloud())
	w.Cleanup(w.opik.Close)
}

func (w *world) env(params) any {
	cloud := opiktest.Cloud()
	env := map[string]string{
		"HOME": w.sandbox.Home, "OPIK_URL_OVERRIDE": w.opik.URL, "OPIK_API_KEY": cloud.Key, "OPIK_WORKSPACE": cloud.Workspace,
	}
	maps.Copy(env, w.github.Env())
	return env
}

func reviewersToken(params) any { return forgetest.SomeonesToken }

func fullName(folder string) string { return owner + "/" + filepath.Base(folder) }

func (w *world) openPullRequest(p params) any {
	return w.github.AddPull(forgetest.Pull{Repo: fullName(p.Folder), Head: p.Branch})
}

func (w *world) comments(params) any {
	return append([]string{}, w.github.Bodies(forgetest.Me)...)
}

func (w *world) silenceGitHub(p params) any {
	w.githubSilent.Store(p.Silent)
	return nil
}

func (w *world) appendToComments(p params) any {
	w.github.EditComments(forgetest.Me, func(body string) string { return body + p.Text })
	return nil
}

func (w *world) traces(params) any {
	return lists.Map(w.opik.Traces(), func(row opiktest.Row) map[string]any {
		tools := lists.Filter(w.opik.Spans(row.ID), func(span opiktest.Row) bool { return span.Type == "tool" })
		return map[string]any{"id": row.ID, "threadId": row.ThreadID, "prompt": row.Prompt(), "toolSpans": len(tools)}
	})
}

func (w *world) throttleOpik(params) any {
	w.opik.SetFaults(opiktest.Fault{Match: "/batch", Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"100"}}})
	return nil
}

func (w *world) setOpikDown(p params) any {
	w.opik.Change(func(o *opiktest.Options) { o.Down = p.IsDown })
	return nil
}

func (w *world) anotherOpik(params) any {
	another := opiktest.Start(opiktest.Options{})
	w.Cleanup(another.Close)
	return another.URL
}

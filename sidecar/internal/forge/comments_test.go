package forge

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/render"
)

const writes = "^(POST|PATCH|PUT|DELETE)"

// publishes checks that the user's comments end up as exactly these.
func (r *rig) publishes(pull *PullRequest, comments []render.Comment) []Posted {
	r.Helper()
	posted, err := pull.Publish(r.Context(), comments)
	if err != nil {
		r.Fatal(err)
	}
	got := slices.DeleteFunc(r.forge.Bodies(forgetest.Me), func(body string) bool { return body[0] != '<' })
	if !slices.EqualFunc(got, comments, func(body string, c render.Comment) bool { return body == c.String() }) || len(posted) != len(comments) {
		r.Fatalf("%d comments are there and %d reported; want the %d given", len(got), len(posted), len(comments))
	}
	return posted
}

func (r *rig) wantRequests(match string, want int) {
	r.Helper()
	if got := len(r.forge.Requests(match)); got != want {
		r.Errorf("%d requests match %s; want %d", got, match, want)
	}
}

func TestPublishEditsAddsAndRemoves(t *testing.T) {
	onEachForge(t, func(r *rig) {
		pull, one := r.open(), rendered(r.T, "Tax", 1)
		for range 130 {
			r.forge.AddComment("acme/app", 1, forgetest.Someone, one[0].String())
		}
		r.forge.AddComment("acme/app", 1, forgetest.Me, "> "+one[0].String())
		first := r.publishes(pull, one)[0]
		r.publishes(pull, one)
		r.wantRequests(writes, 1)
		if again := r.publishes(pull, rendered(r.T, "Tips", 3))[0]; again.URL != first.URL || first.URL == "" {
			r.Errorf("the comment moved from %q to %q", first.URL, again.URL)
		}
		r.publishes(pull, one)
		if posted, err := pull.Comments(r.Context()); err != nil || len(posted) != 1 || !slices.Equal(posted[0].Marker.ChatIDs, []string{"chat-1"}) {
			r.Errorf("got %+v, %v", posted, err)
		}
		r.publishes(pull, nil)
		if others, mine := len(r.forge.Bodies(forgetest.Someone)), len(r.forge.Bodies(forgetest.Me)); others != 130 || mine != 1 {
			r.Errorf("%d comments of others and %d of the user's own are left", others, mine)
		}
	})
}

func TestAFailedPostIsListedBeforeItIsRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		fault forgetest.Fault
		posts int
	}{
		"reply lost":            {forgetest.Fault{Drop: true, CarryOut: true}, 1},
		"request lost":          {forgetest.Fault{Drop: true}, 2},
		"proxy gave up":         {forgetest.Fault{Status: http.StatusBadGateway, CarryOut: true}, 1},
		"server failed at once": {forgetest.Fault{Status: http.StatusInternalServerError}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			onEachForge(t, func(r *rig) {
				test.fault.Match = "POST"
				r.forge.Fail(test.fault)
				r.publishes(r.open(), rendered(r.T, "Tax", 1))
				r.wantRequests("POST", test.posts)
			})
		})
	}
}

func TestAPostThatArrivesLateIsRemoved(t *testing.T) {
	r, comments := onGitHub(t), rendered(t, "Tax", 1)
	r.forge.Fail(forgetest.Fault{Match: "POST", Status: http.StatusGatewayTimeout},
		forgetest.Fault{Match: "POST", Before: func() { r.forge.AddComment("acme/app", 1, forgetest.Me, comments[0].String()) }})
	r.publishes(r.open(), comments)
}

func TestPublishGivesUpOnAFailingServer(t *testing.T) {
	r := onGitHub(t)
	r.forge.Fail(slices.Repeat([]forgetest.Fault{{Match: "POST", Status: http.StatusServiceUnavailable}}, 10)...)
	_, err := r.open().Publish(t.Context(), rendered(t, "Tax", 1))
	wantProblem(t, err, protocol.ProblemNetwork, "503", "try again")
	r.wantRequests("POST", maxStalls)
}

func TestATimeoutIsNotRaced(t *testing.T) {
	r, comments := onGitHub(t), rendered(t, "Tax", 1)
	r.options.HTTP.Timeout = time.Second
	pull := r.open()
	r.forge.Fail(forgetest.Fault{Match: "POST", Hang: true}, forgetest.Fault{Match: "POST", Hang: true, CarryOut: true})
	_, err := pull.Publish(t.Context(), comments)
	wantProblem(t, err, protocol.ProblemNetwork, "timed out")
	r.wantRequests("POST", 1)
	r.publishes(pull, comments)
	r.wantRequests("POST", 2)
}

func TestACommentDeletedByHandIsPostedAgain(t *testing.T) {
	onEachForge(t, func(r *rig) {
		pull := r.open()
		r.publishes(pull, rendered(r.T, "Tax", 1))
		r.forge.Fail(forgetest.Fault{Match: "PATCH|PUT", Before: func() { r.forge.DeleteComments(forgetest.Me) }})
		r.publishes(pull, rendered(r.T, "Tips", 2))
		r.forge.Fail(forgetest.Fault{Match: "DELETE", Before: func() { r.forge.DeleteComments(forgetest.Me) }})
		r.publishes(pull, nil)
	})
}

func TestTooLong(t *testing.T) {
	onEachForge(t, func(r *rig) {
		r.forge.LimitBodies(100)
		if _, err := r.open().Publish(r.Context(), rendered(r.T, "Tax", 1)); !errors.Is(err, ErrTooLong) {
			r.Errorf("got %v", err)
		}
	})
}

package index

import (
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
)

func TestASubagentIsListedOnlyOnceItsParentIsKnownToBeGone(t *testing.T) {
	for name, test := range map[string]struct {
		parent chat.Parent
		read   source.Result
		want   []string
	}{
		"a tombstone":                  {chat.Parent{ChatID: "parent"}, source.Result{Gone: true}, []string{"child"}},
		"unreadable":                   {chat.Parent{ChatID: "parent"}, source.Result{Unreadable: true}, nil},
		"read":                         {chat.Parent{ChatID: "parent"}, source.Result{Chat: ideChat("parent", "Go")}, []string{"parent"}},
		"not named, and named by none": {chat.Parent{CallID: "call"}, source.Result{Gone: true}, []string{"child"}},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndex(t)
			wantListed := func(want []string) {
				t.Helper()
				ids, err := x.AllChats(t.Context())
				must(t, err)
				equal(t, append([]string(nil), ids...), want)
			}
			must(t, x.SaveSurvey(t.Context(), Survey{Store: ideStore, Changed: []Entry{{ChatID: "parent"}}}))
			child := ideChat("child", "Help")
			child.Parent = &test.parent
			save(t, x, child)
			wantListed(nil)

			must(t, x.SaveReads(t.Context(), []Read{{Store: ideStore, ChatID: "parent", At: time.Now(), Changes: 1, Result: test.read}}))
			wantListed(test.want)
			ancestors, err := x.Ancestors(t.Context(), "child")
			must(t, err)
			equal(t, len(ancestors) == 0, test.read.Gone)
		})
	}
}

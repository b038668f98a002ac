package cursor

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/source/internal/rawjson"
)

func FuzzRecord(f *testing.F) {
	f.Add(`{"name":"a","usageData":{"m":{"costInCents":1}},"workspaceIdentifier":{"uri":"file:///c%3A/a"},"conversationState":"~CgA=",
		"trackedGitRepos":[{"repoPath":"/a","branches":[{"branchName":"b"}]}],"originalFileStates":{"file:///a":{"content":"x\ny"}},
		"codeBlockData":{"file:///a":[{"bubbleId":"b","newModelDiffWrtV0":[{"original":{"startLineNumber":9,"endLineNumberExclusive":1},"modified":["z"]}]}]},
		"conversation":[{"type":1,"richText":"{\"root\":{\"children\":[{\"text\":\"a\"}]}}","context":{"selections":[{"range":{}}]}},
		{"type":2,"bubbleId":"b","codeBlocks":[{"content":"c"}],"errorDetails":{"error":"{}"}},
		{"type":2,"toolFormerData":{"tool":38,"params":"{}","result":{"afterContentId":"x"},"toolCallBinary":"YgA="}}]}`)
	f.Add(`{"headerLog":{"chunkCount":3,"count":-1,"chunkSize":1e15},"fullConversationHeadersOnly":[{"bubbleId":"a"},{"bubbleId":"a"},7]}`)
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := rawjson.ParseObject(text)
		if err != nil || strings.Contains(text, "onfigPath") || strings.Contains(text, "code-workspace") { // which name files to read
			return
		}
		rec, rows := record{"id", fields}, &fetcher{ctx: t.Context()}
		rec.head()
		rec.state().Place()
		lastEntries(rows, rec)
		turns, _ := readTurns(rows, rec, nil)
		seen := map[string]bool{"": true}
		for _, turn := range turns {
			if seen[turn.ID] {
				t.Fatalf("the turn id %q is empty or comes twice", turn.ID)
			}
			seen[turn.ID] = true
		}
	})
}

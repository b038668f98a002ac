package codex

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"backstory/sidecar/internal/source/internal/rawjson"
)

// timeInID is when Codex made the id of a chat, a file or a turn. It is zero for one that is no UUID of version 7.
// A fork stamps the lines that it copies with its own time, so only their ids tell that they are older.
func timeInID(id string) time.Time {
	parsed, err := uuid.Parse(id)
	if err != nil || parsed.Version() != 7 {
		return time.Time{}
	}
	return rawjson.Milliseconds(time.Unix(parsed.Time().UnixTime()).UnixMilli())
}

// compareAges is negative when the first id is the older one, and 0 where the ids do not tell.
func compareAges(a, b string) int {
	first, second := timeInID(a), timeInID(b)
	if first.IsZero() || second.IsZero() {
		return 0
	}
	return first.Compare(second)
}

// turnIDOf leaves out the ids that a migration gives to turns that had none: they are only line numbers.
func turnIDOf(payload rawjson.Members) string {
	if id := payload.Get("turn_id").Text(); !strings.HasPrefix(id, "rollout-") {
		return id
	}
	return ""
}

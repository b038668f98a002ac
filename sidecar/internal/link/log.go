package link

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"backstory/gitlink"
	"backstory/sidecar/internal/lists"
)

// Log is a checkout's reflog of HEAD, with the lines that git has since expired.
type Log []gitlink.LogEntry

func markOf(entry gitlink.LogEntry) string {
	return fmt.Sprintf("%d %s %x", entry.Time.Unix(), entry.New, xxhash.Sum64String(entry.Message))
}

// Mark names the last line, by which the checkout is recognised after a move. It is "" for an empty log.
func (l Log) Mark() string {
	if len(l) == 0 {
		return ""
	}
	return markOf(l[len(l)-1])
}

// Marks returns the Mark that the log had after each of its lines.
func (l Log) Marks() map[string]bool {
	return lists.Set(lists.Map(l, markOf))
}

// Overlaps reports whether the logs share a line, and so are those of one checkout.
func (l Log) Overlaps(other Log) bool {
	marks := other.Marks()
	return slices.ContainsFunc(l, func(entry gitlink.LogEntry) bool { return marks[markOf(entry)] })
}

// Span returns the moments of the first and the last line whose times can be believed.
func (l Log) Span() (first, last Moment) {
	from, to := gitlink.LogSpan(l)
	return MomentOf(from), MomentOf(to)
}

// BeginsWithCheckout reports whether the first line is that of a clone or of a new worktree.
func (l Log) BeginsWithCheckout() bool {
	return len(l) > 0 && (strings.HasPrefix(l[0].Message, "clone:") || (l[0].Message == "" && strings.Trim(l[0].Old, "0") == ""))
}

// BeginsWithRoot reports whether the first line is that of a commit with no parent.
func (l Log) BeginsWithRoot() bool { return len(l) > 0 && isRootCommit(l[0]) }

// NextCommitMerges reports whether the first commit made after a moment concludes a merge, whose lines are not traced.
func (l Log) NextCommitMerges(after Moment) bool {
	next := lists.Find(l, func(entry gitlink.LogEntry) bool {
		return MomentOf(entry.Time) >= after && strings.HasPrefix(entry.Message, "commit")
	})
	return strings.HasPrefix(next.Message, "commit (merge)")
}

func isRootCommit(entry gitlink.LogEntry) bool {
	return strings.HasPrefix(entry.Message, "commit (initial)") || strings.HasPrefix(entry.Message, "initial pull")
}

// SeenHead is what was seen of a checkout's HEAD, beside its reflog.
type SeenHead struct {
	// Branch is "" for a detached HEAD.
	Branch   string `json:"branch,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Rebasing bool   `json:"rebasing,omitempty"`
	Unborn   bool   `json:"unborn,omitempty"`
	// Since is when HEAD was first seen with this Stamp, which changes whenever the branch may have.
	Since Moment `json:"since,omitempty"`
	Stamp string `json:"stamp,omitempty"`
	// Seen are times during which HEAD is known to have stayed put, though the reflog may come to say nothing of them.
	Seen []Sighting `json:"seen,omitempty"`
}

// Sighting is a time, both ends included, during which a branch was checked out.
type Sighting struct {
	From   Moment `json:"from"`
	To     Moment `json:"to"`
	Branch string `json:"branch,omitempty"`
}

func (w *SeenHead) head() gitlink.Head {
	return gitlink.Head{Branch: w.Branch, Commit: w.Commit, Rebasing: w.Rebasing, Unborn: w.Unborn}
}

// Look records HEAD as it is now, and drops the sightings that the log has made certain.
func (w *SeenHead) Look(head gitlink.Head, stamp string, log Log, now Moment) {
	if w.Since == 0 || w.Since > now || stamp != w.Stamp || head.Branch != w.Branch {
		w.Since, w.Stamp = now, stamp
	}
	w.Branch, w.Commit, w.Rebasing, w.Unborn = head.Branch, head.Commit, head.Rebasing, head.Unborn
	timeline := gitlink.NewTimeline(log, head, nil)
	w.Seen = slices.DeleteFunc(w.Seen, func(seen Sighting) bool {
		interval, known := timeline.At(seen.From.Time())
		return known && interval.To.After(seen.To.Time())
	})
	// Only HEAD vouches for the log's last span, and will not once it has moved on behind expired lines.
	_, last := log.Span()
	if interval, known := timeline.At(last.Time()); known && interval.To.IsZero() {
		w.Confirm([]HeadSpan{{From: MomentOf(interval.From)}}, last)
	}
}

// Confirm records that the span which is still going on has lasted until a moment. It reports whether that is news.
func (w *SeenHead) Confirm(spans []HeadSpan, until Moment) bool {
	if len(spans) == 0 {
		return false
	}
	open := spans[len(spans)-1]
	if open.To != 0 || until < open.From {
		return false
	}
	if at := slices.IndexFunc(w.Seen, func(s Sighting) bool { return s.From == open.From && s.Branch == w.Branch }); at >= 0 {
		news := until > w.Seen[at].To
		w.Seen[at].To = max(until, w.Seen[at].To)
		return news
	}
	w.Seen = append(w.Seen, Sighting{open.From, until, w.Branch})
	return true
}

// Timeline joins the log with what was seen.
func (w *SeenHead) Timeline(log Log, branches gitlink.Lineages) gitlink.Timeline {
	var seen []gitlink.Observation
	for _, s := range w.Seen {
		seen = append(seen, gitlink.Observation{From: s.From.Time(), To: s.To.Time(), Branch: s.Branch})
	}
	return branches.Timeline(log, w.head(), seen)
}

// HeadSpans lists a timeline. In a checkout that is gone, the last span ends with the last that is known of it.
func (w *SeenHead) HeadSpans(timeline gitlink.Timeline, log Log, gone bool) []HeadSpan {
	var spans []HeadSpan
	for _, interval := range timeline.Intervals() {
		// A sighting includes its end, which rounding up keeps.
		roundUp := func(t time.Time) Moment { return MomentOf(t) + Moment(min(t.Nanosecond()%1e6, 1)) }
		if span := (HeadSpan{From: roundUp(interval.From), To: roundUp(interval.To), Name: interval.Branch}); span.From != span.To {
			spans = append(spans, span)
		}
	}
	var last *HeadSpan
	if len(spans) > 0 {
		last = &spans[len(spans)-1]
	}
	switch open := last != nil && last.To == 0; {
	case gone && open:
		_, known := log.Span()
		for _, seen := range w.Seen {
			known = max(known, seen.To)
		}
		last.To = max(known, last.From) + 1
	case gone || open || w.Since == 0:
	case last != nil && last.To >= w.Since && last.Name == w.Branch:
		last.To = 0
	case last != nil:
		spans = append(spans, HeadSpan{From: max(w.Since, last.To), Name: w.Branch})
	default:
		spans = append(spans, HeadSpan{From: w.Since, Name: w.Branch})
	}
	return spans
}

package opik

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"backstory/sidecar/internal/clock"
)

// mint makes a UUIDv7 from a time in milliseconds and the identity of a row. Equal inputs give an equal id.
func mint(ms int64, identity ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(max(ms, 0))<<16)
	copy(id[6:], sum[:])
	id[6] = id[6]&0x0f | 0x70
	id[8] = id[8]&0x3f | 0x80
	return id.String()
}

// idTime is the time in an id, in milliseconds. It is 0 for anything that is not an id.
func idTime(id string) int64 {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(parsed[:]) >> 16)
}

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

const (
	narrowestWindow = 12 * time.Hour
	// windowMargin keeps an id from ageing out between being chosen and arriving.
	windowMargin = 10 * time.Minute
)

var windowPattern = regexp.MustCompile(`\bPT((?:[\d.]+[HMS])+)\b`)

// window is what the server has shown of the times that it takes in a new id. A client cannot ask.
type window struct {
	clock clock.Clock
	// width is 0 until the server refuses an id.
	width time.Duration
	// skew is how far the server's clock is ahead of ours.
	skew time.Duration
}

func (w *window) now() int64 { return w.clock.Now().Add(w.skew).UnixMilli() }

func (w *window) accepts(ms int64) bool {
	age := w.now() - ms
	return w.width == 0 || max(age, -age) < (w.width-windowMargin).Milliseconds()
}

// firstAccepted falls back on the present time.
func (w *window) firstAccepted(times ...int64) int64 {
	for _, ms := range times {
		if ms > 0 && w.accepts(ms) {
			return ms
		}
	}
	return w.now()
}

func (r *refusal) outsideWindow() bool {
	return r.status == http.StatusBadRequest && (strings.Contains(r.message, "too_old") || strings.Contains(r.message, "too_far_future"))
}

// learn takes the width from a refusal, or else halves it.
func (w *window) learn(r *refusal) {
	if skew := r.serverTime.Sub(w.clock.Now()); !r.serverTime.IsZero() && skew.Abs() > time.Minute {
		w.skew = skew
	}
	switch match := windowPattern.FindStringSubmatch(r.message); {
	case match != nil:
		w.width, _ = time.ParseDuration(strings.ToLower(match[1]))
	case w.width == 0:
		w.width = narrowestWindow
	default:
		w.width /= 2
	}
	w.width = max(w.width, 2*windowMargin)
}

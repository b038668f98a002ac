package opiktest

import (
	"cmp"
	"net/http"
	"strconv"
	"time"
)

// bucket counts in fixed minutes.
type bucket struct {
	minute time.Time
	used   int
}

func (s *Server) takeEvents(w http.ResponseWriter, events int) bool {
	return s.take(w, "Workspace", s.options.RateLimit, events)
}

func (s *Server) take(w http.ResponseWriter, name string, limit, count int) bool {
	if limit == 0 {
		return true
	}
	b, now := s.buckets[name], s.now()
	if now.Sub(b.minute) >= time.Minute {
		b = bucket{minute: now}
	}
	allowed, left := b.used+count <= limit, b.minute.Add(time.Minute).Sub(now)
	if allowed {
		b.used += count
	}
	s.buckets[name] = b
	w.Header().Set("Opik-"+name+"-Limit", name)
	w.Header().Set("Opik-"+name+"-Remaining-Limit", strconv.Itoa(limit-b.used))
	w.Header().Set("Opik-"+name+"-Remaining-Limit-TTL-Millis", strconv.FormatInt(left.Milliseconds(), 10))
	if !allowed {
		w.Header().Set("RateLimit-Reset", strconv.Itoa(cmp.Or(int(left.Seconds()), 1)))
		fail(w, http.StatusTooManyRequests, "Too Many Requests", "")
	}
	return allowed
}

func (s *Server) checkQuota(w http.ResponseWriter) bool {
	if s.options.SpanQuota == 0 {
		return true
	}
	used := 0
	for _, p := range s.projects {
		for _, spans := range p.spans {
			used += len(spans)
		}
	}
	if used >= s.options.SpanQuota {
		fail(w, http.StatusPaymentRequired, "You have exceeded the usage limit for this operation.", "")
	}
	return used < s.options.SpanQuota
}

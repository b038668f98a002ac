package clock

import (
	"testing"
	"testing/synctest"
	"time"
)

// restOf lets the test's own clock run until a pacer is due.
func restOf(t *testing.T, pacer *Pacer) time.Duration {
	start := time.Now()
	for !pacer.Due() {
		Pause(t.Context(), 100*time.Millisecond)
	}
	return time.Since(start)
}

func TestAPacerRestsInProportionToItsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for work, want := range map[time.Duration]time.Duration{0: time.Second, 10 * time.Millisecond: 8 * time.Second, time.Hour: time.Minute} {
			var pacer Pacer
			pacer.Ran(time.Now().Add(-work), time.Second, time.Minute)
			if got := restOf(t, &pacer); got != want {
				t.Errorf("after %v of work it rested %v, want %v", work, got, want)
			}
		}
	})
}

func TestEveryRunsAtOnceAndThenOnceAnInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pacer Pacer
		if !pacer.Every(time.Second) || pacer.Every(time.Hour) {
			t.Error("only the first of two calls should be due")
		}
		if got := restOf(t, &pacer); got != time.Second {
			t.Errorf("it rested %v", got)
		}
	})
}

package opiksync

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
)

// report tells what has become true of automatic sync since it last did.
func (a *Auto) report(ctx context.Context, s *Syncer) {
	var consents map[int64]consent
	if a.Report == nil || s.Store.Setting(ctx, consentsSetting, &consents) != nil {
		return
	}
	standing := describeConsents(consents, s.inUse(ctx))
	if protocol.IsProblem(a.outage.cause, protocol.ProblemNetwork) {
		standing = append(standing, "Turns are waiting, and will be sent by themselves. "+opik.WithoutServersWords(a.outage.cause.Error()))
	}
	for _, news := range lists.Without(standing, a.reported) {
		a.Report(news)
	}
	a.reported = standing
}

func describeConsents(consents map[int64]consent, inUse opik.Config) (sentences []string) {
	if len(consents) == 0 {
		return []string{"Automatic sync is off in every repository."}
	}
	counts := map[string]int{}
	for _, given := range consents {
		counts[given.Destination]++
	}
	for _, destination := range slices.Sorted(maps.Keys(counts)) {
		sentence := fmt.Sprintf("Automatic sync is on in %s, to %s.",
			english.Plural(counts[destination], "repository", "repositories"), opik.ParseDestination(destination).Describe())
		if !inUse.Configured || destination != inUse.Destination() {
			sentence += " The Opik settings of this process do not lead there, so it does not send those turns."
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

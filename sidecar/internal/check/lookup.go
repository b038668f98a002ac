package check

import "backstory/sidecar/internal/chat"

// In finds the run in a copy of its chat, such as a redacted one. Where the copy's command reads differently, the whole of
// it stands for the run.
func (r Ref) In(family chat.Family) (run Run, found bool) {
	for _, c := range family {
		for i := 0; c.ID == r.ChatID && i < len(c.Turns); i++ {
			for _, step := range c.Turns[i].Steps {
				if c.Turns[i].ID != r.TurnID || step.ID != r.StepID || step.Tool == nil {
					continue
				}
				if runs := RunsOf(c.Source, step.Tool); len(runs) == r.Of {
					return runs[r.Nth], true
				}
				return Run{Name: step.Tool.Command, Command: step.Tool.Command}, true
			}
		}
	}
	return run, false
}

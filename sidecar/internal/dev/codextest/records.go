package codextest

import (
	"fmt"
	"maps"
	"strings"
)

func typed(kind string, fields Object) Object {
	payload := Object{"type": kind}
	maps.Copy(payload, fields)
	return payload
}

// Event appends what Codex showed.
func (s *Session) Event(kind string, fields Object) *Session {
	return s.Add("event_msg", typed(kind, fields))
}

// Item appends what the model saw.
func (s *Session) Item(kind string, fields Object) *Session {
	return s.Add("response_item", typed(kind, fields))
}

// Completed appends the event of a paginated file.
func (s *Session) Completed(kind string, fields Object) *Session {
	return s.Event("item_completed", Object{"turn_id": s.TurnID, "item": typed(kind, fields)})
}

// Blocks is the content of a message.
func Blocks(text string) []Object { return []Object{{"type": "text", "text": text}} }

// Message appends one that no event shows.
func (s *Session) Message(role, text string) *Session {
	return s.Item("message", Object{"role": role, "content": Blocks(text)})
}

// Start begins a turn that has no prompt yet.
func (s *Session) Start() *Session {
	s.TurnID = s.home.NewID()
	return s.Event("task_started", Object{"turn_id": s.TurnID, "model_context_window": 1000, "collaboration_mode_kind": "default"}).
		Add("turn_context", Object{"turn_id": s.TurnID, "cwd": s.folder, "model": "gpt-test"})
}

// Say appends a prompt to the running turn.
func (s *Session) Say(prompt string) *Session {
	if s.Message("user", prompt); s.paginated {
		return s.Completed("UserMessage", Object{"content": Blocks(prompt)})
	}
	return s.Event("user_message", Object{"message": prompt})
}

// Ask begins a turn.
func (s *Session) Ask(prompt string) *Session { return s.Start().Say(prompt) }

// Reply appends what the model says.
func (s *Session) Reply(text string) *Session {
	if s.paginated {
		s.Completed("AgentMessage", Object{"content": Blocks(text)})
	} else {
		s.Event("agent_message", Object{"message": text})
	}
	return s.Message("assistant", text)
}

// End completes the turn.
func (s *Session) End() *Session { return s.Event("task_complete", Object{"turn_id": s.TurnID}) }

// Abort interrupts it.
func (s *Session) Abort() *Session { return s.Event("turn_aborted", Object{"turn_id": s.TurnID}) }

// Turn is a whole one, which costs 100 tokens in and 10 out.
func (s *Session) Turn(prompt string) *Session {
	return s.Ask(prompt).Reply("Done.").Spend(100, 10).End()
}

// Spend counts the tokens of one response, half of whose input was cached.
func (s *Session) Spend(input, output int) *Session {
	used, total := Object{"input_tokens": input, "cached_input_tokens": input / 2, "output_tokens": output, "total_tokens": input + output}, Object{}
	for name, count := range used {
		before, _ := s.total[name].(int)
		total[name] = before + count.(int)
	}
	if s.total = total; s.paginated {
		s.Add("token_usage_record", Object{"turn_id": s.TurnID, "response_id": s.home.NewID(), "usage": used})
	}
	return s.Event("token_count", Object{"info": Object{"total_token_usage": total, "last_token_usage": used}})
}

// Call appends a call whose input is an Object, or else plain text.
func (s *Session) Call(id, name string, input any) *Session {
	if text, ok := input.(string); ok {
		return s.Item("custom_tool_call", Object{"call_id": id, "name": name, "input": text})
	}
	return s.Item("function_call", Object{"call_id": id, "name": name, "arguments": JSON(input)})
}

// Output answers a call.
func (s *Session) Output(id string, output any) *Session {
	return s.Item("function_call_output", Object{"call_id": id, "output": output})
}

// Exited is the output of a command that has ended.
func Exited(code int, printed string) string {
	return fmt.Sprintf("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code %d\nOutput:\n%s", code, printed)
}

// Running is the output of one that has not.
func Running(session int, printed string) string {
	return fmt.Sprintf("Chunk ID: 1\nWall time: 1.0 seconds\nProcess running with session ID %d\nOutput:\n%s", session, printed)
}

// Patch puts lines between the marks of a patch.
func Patch(lines ...string) string {
	return "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch"
}

// Patched is the output of a patch that was applied.
const Patched = "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n"

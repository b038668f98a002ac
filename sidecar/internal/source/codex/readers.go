package codex

import "backstory/sidecar/internal/source/internal/rawjson"

var recordReaders = map[string]reader{
	recordContext:               (*session).addContext,
	"token_usage_record":        (*session).addUsage,
	"compacted":                 (*session).compact,
	"inter_agent_communication": (*session).addAgentMail,

	"inter_agent_communication_metadata": ignore, "world_state": ignore, "state": ignore, "session_state": ignore,
}

// itemReaders take what the model saw.
var itemReaders = map[string]reader{
	"message":                 (*session).addMessage,
	"agent_message":           (*session).addAgentMail,
	"reasoning":               (*session).addThinking,
	"function_call":           (*session).addCall,
	"custom_tool_call":        (*session).addCall,
	"local_shell_call":        (*session).addCall,
	"tool_search_call":        (*session).addCall,
	"web_search_call":         (*session).addHostedCall,
	"image_generation_call":   (*session).addHostedCall,
	"function_call_output":    (*session).addOutput,
	"custom_tool_call_output": (*session).addOutput,
	"tool_search_output":      (*session).addOutput,

	"additional_tools": ignore, "ghost_snapshot": ignore, "compaction": ignore, "compaction_summary": ignore, "context_compaction": ignore,
}

// eventReaders take what Codex showed.
var eventReaders = map[string]reader{
	"task_started":        (*session).startTurn,
	"turn_started":        (*session).startTurn,
	"task_complete":       (*session).completeTurn,
	"turn_complete":       (*session).completeTurn,
	"turn_aborted":        (*session).abortTurn,
	"thread_rolled_back":  (*session).rollBack,
	"thread_name_updated": (*session).rename,
	"token_count":         (*session).addTokenCount,
	"error":               (*session).addError,
	"item_completed": func(s *session, fields rawjson.Members) {
		item := fields.Get("item").Members()
		s.dispatch("item", completedReaders, item.Get("type").Text(), item)
	},

	"user_message":                 (*session).addPrompt,
	"entered_review_mode":          (*session).addReview,
	"agent_message":                (*session).addReply,
	"agent_reasoning":              (*session).addThinking,
	"agent_reasoning_raw_content":  (*session).addThinking,
	"exec_command_end":             (*session).reportCommand,
	"patch_apply_end":              (*session).reportPatch,
	"mcp_tool_call_end":            (*session).reportMCP,
	"web_search_end":               (*session).reportSearch,
	"collab_agent_spawn_end":       (*session).reportSubagent,
	"collab_agent_interaction_end": (*session).reportSubagent,
	"sub_agent_activity":           (*session).reportSubagent,

	"thread_settings_applied": ignore, "thread_goal_updated": ignore, "context_compacted": ignore, "exited_review_mode": ignore,
	"collab_waiting_end": ignore, "collab_close_end": ignore, "collab_resume_end": ignore, "guardian_assessment": ignore,
	"dynamic_tool_call_request": ignore, "dynamic_tool_call_response": ignore, "view_image_tool_call": ignore,
	"image_generation_end": ignore, "undo_completed": ignore, "item_started": ignore,
}

// completedReaders take the items that paginated files have in place of most events.
var completedReaders = map[string]reader{
	"UserMessage":         (*session).addPrompt,
	"EnteredReviewMode":   (*session).addReview,
	"AgentMessage":        (*session).addReply,
	"Reasoning":           (*session).addThinking,
	"Plan":                (*session).addPlan,
	"CommandExecution":    (*session).reportCommand,
	"FileChange":          (*session).reportPatch,
	"McpToolCall":         (*session).reportMCP,
	"DynamicToolCall":     (*session).reportMCP,
	"WebSearch":           (*session).reportSearch,
	"ImageView":           (*session).reportImage,
	"SubAgentActivity":    (*session).reportSubagent,
	"CollabAgentToolCall": (*session).reportSubagent,

	"ContextCompaction": ignore, "HookPrompt": ignore, "ExitedReviewMode": ignore, "ImageGeneration": ignore, "Extension": ignore,
}

package codex

import (
	"cmp"
	"strings"

	"backstory/sidecar/internal/chat"
)

// The tools that are more to this reader than a kind.
const (
	toolCommand = "exec_command"
	toolStdin   = "write_stdin"
	toolPatch   = "apply_patch"
	toolScript  = "exec"
	toolWait    = "wait"
	toolSpawn   = "spawn_agent"
	toolSend    = "send_input"
	toolToDos   = "update_plan"
	toolSearch  = "web_search"
	toolImage   = "view_image"
)

var kindsByName = func() map[string]chat.ToolKind {
	kinds := map[string]chat.ToolKind{}
	for kind, names := range map[chat.ToolKind]string{
		chat.ToolShell:  "exec_command shell shell_command local_shell container.exec unified_exec",
		chat.ToolEdit:   "apply_patch",
		chat.ToolRead:   "view_image read_file",
		chat.ToolSearch: "list_dir grep_files",
		chat.ToolWeb:    "web_search",
		chat.ToolTask:   "spawn_agent send_input followup_task assign_task",
		chat.ToolMCP:    "list_mcp_resources list_mcp_resource_templates read_mcp_resource",
		chat.ToolOther: `exec wait write_stdin update_plan wait_agent close_agent resume_agent interrupt_agent list_agents send_message
			request_user_input request_permissions tool_search tool_suggest image_generation js_repl js_repl_reset sleep
			get_goal create_goal update_goal load_workspace_dependencies`,
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

// newTool notes a name that it does not know. That of an MCP tool holds its server's, or has it for a namespace.
func (s *session) newTool(namespace, name string) chat.Tool {
	switch kind, known := kindsByName[name]; {
	case strings.HasPrefix(namespace, "mcp__"):
		return chat.Tool{Name: strings.TrimSuffix(namespace, "__") + "__" + strings.TrimLeft(name, "_"), Kind: chat.ToolMCP}
	case strings.Contains(name, "__"):
		return chat.Tool{Name: name, Kind: chat.ToolMCP}
	case namespace == "web":
		return chat.Tool{Name: namespace + "." + name, Kind: chat.ToolWeb}
	case known:
		return chat.Tool{Name: name, Kind: kind}
	default:
		s.found.Meet("tool", name)
		return chat.Tool{Name: cmp.Or(name, "unknown"), Kind: chat.ToolOther}
	}
}

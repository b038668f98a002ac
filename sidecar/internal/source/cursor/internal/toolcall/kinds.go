package toolcall

import (
	"regexp"
	"strings"

	"backstory/sidecar/internal/chat"
)

const planNumber = 43

type numbered struct {
	name string
	kind chat.ToolKind
}

// byNumber also gives each tool's usual name, for a call that has none.
var byNumber = map[int]numbered{
	3: {"ripgrep_search", chat.ToolSearch}, 5: {"read_file", chat.ToolRead}, 6: {"list_dir", chat.ToolSearch},
	7: {"edit_file", chat.ToolEdit}, 8: {"file_search", chat.ToolSearch}, 9: {"codebase_search", chat.ToolSearch},
	11: {"delete_file", chat.ToolDelete}, 12: {"reapply", chat.ToolEdit}, 15: {"run_terminal_cmd", chat.ToolShell},
	16: {"fetch_rules", chat.ToolOther}, 18: {"web_search", chat.ToolWeb}, 19: {"mcp", chat.ToolMCP},
	26: {"fetch_pull_request", chat.ToolOther}, 30: {"read_lints", chat.ToolOther}, 32: {"task", chat.ToolTask},
	34: {"todo_read", chat.ToolOther}, 35: {"todo_write", chat.ToolOther}, 38: {"edit_file", chat.ToolEdit},
	39: {"list_dir", chat.ToolSearch}, 40: {"read_file", chat.ToolRead}, 41: {"grep", chat.ToolSearch},
	42: {"glob_file_search", chat.ToolSearch}, planNumber: {"create_plan", chat.ToolOther},
	44: {"list_mcp_resources", chat.ToolMCP}, 45: {"read_mcp_resource", chat.ToolMCP}, 48: {"task", chat.ToolTask},
	49: {"mcp", chat.ToolMCP}, 51: {"ask_question", chat.ToolOther}, 52: {"switch_mode", chat.ToolOther},
	53: {"generate_image", chat.ToolOther}, 55: {"write_shell_stdin", chat.ToolShell}, 57: {"web_fetch", chat.ToolWeb},
	62: {"await", chat.ToolOther}, 63: {"get_mcp_tools", chat.ToolMCP}, 90: {"acp", chat.ToolOther},
}

// byName is keyed by plainName. It holds the names of byNumber, and these.
var byName = func() map[string]chat.ToolKind {
	kinds := map[string]chat.ToolKind{}
	for kind, names := range map[chat.ToolKind]string{
		chat.ToolRead:   "read",
		chat.ToolEdit:   "edit write writefile strreplace searchreplace multiedit multistrreplace applypatch editnotebook",
		chat.ToolDelete: "delete",
		chat.ToolShell:  "shell bash runterminalcommand",
		chat.ToolSearch: "glob ls rg grepsearch ripgreprawsearch semanticsearch",
		chat.ToolWeb:    "fetch",
		chat.ToolTask:   "subagent",
		chat.ToolMCP:    "callmcptool fetchmcpresource",
		chat.ToolOther:  "updatecurrentstep updatetodos awaitshell setactivebranch managepullrequest updatememory",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	for _, tool := range byNumber {
		kinds[plainName(tool.name)] = tool.kind
	}
	return kinds
}()

var versionSuffix = regexp.MustCompile(`_v\d+$`)

// plainName makes read_file_v2 and ReadFile the same.
func plainName(name string) string {
	return strings.ReplaceAll(versionSuffix.ReplaceAllString(strings.ToLower(name), ""), "_", "")
}

// classify goes by number first, since names drift.
func classify(number int, name string) (kind chat.ToolKind, known bool) {
	if tool, ok := byNumber[number]; ok {
		return tool.kind, true
	}
	plain := plainName(name)
	if kind, ok := byName[plain]; ok {
		return kind, true
	}
	if strings.HasPrefix(plain, "mcp") {
		return chat.ToolMCP, true
	}
	return chat.ToolOther, false
}

package advice

// ReadInTerminal is the one step for which the editor has no way of its own.
const ReadInTerminal = "In a terminal, “backstory show” prints all of it"

// inEditor has every step. The editor adds buttons, by the kind of problem.
var inEditor = map[string]string{
	FindID:        "choose a chat in the Backstory view, or with “Backstory: Search Chats”",
	FindIDHere:    "choose a chat in the Backstory view",
	ChooseExport:  "choose one in the Backstory view",
	ShowChat:      "its transcript shows all",
	ShowFetched:   "its transcript shows it",
	ShowTurns:     "The transcript shows them",
	GoToCheckout:  "open a repository, or use “Backstory: Search Chats” to look through every chat",
	GoToOneOfThem: "choose one of them in the Backstory view",
	ListInNewHome: "open it in its new place",

	NameCursorDir: "set Cursor's User folder in Backstory's settings",
	ReportDoctor:  "use “Backstory: Report a Problem”",
	TurnAgentsOn:  "which “Backstory: Choose Agents” changes",
	TurnAgentOn:   "turning it on with “Backstory: Choose Agents”",
	MoveDataDir:   "make that folder writable, then restart Backstory",

	CheckPrivacy:     "your redaction patterns, your local-only repositories and the chats that you excluded or forgot",
	OpenMachine:      "untick the machine in “Backstory: Set Local-Only”",
	OpenRepository:   "untick it in “Backstory: Set Local-Only”",
	OpenThatOne:      "open that repository and untick it in “Backstory: Set Local-Only”",
	ChooseForMachine: "open a repository, or make the choice for the whole machine",
	ListPatterns:     "“Backstory: Edit Redaction Patterns” lists those there are",
	RemovePattern:    "Remove it with “Backstory: Edit Redaction Patterns”",

	AddChat:          "tick it to add it",
	AddFirstChat:     "link one to the branch, or choose Attach to PR on the row of any chat",
	LeaveDetached:    "switch to a branch",
	NameBranch:       "use the row of a branch, or of one of its chats, in the Backstory view",
	NumberPull:       "check out the pull request's branch",
	ChoosePull:       "choose one",
	AttachBrief:      "attach again as Brief",
	AttachFull:       "attach again as Full",
	CannotTraceLines: "no line can be traced to them",

	NameForge:       "name it in Backstory's user settings",
	NameSSHHost:     "name that one when you are asked",
	NameProxy:       "name it in the user setting http.proxy",
	BypassProxy:     "list the host in the user setting http.noProxy",
	GiveHostToken:   "paste a token",
	LogInToGitHub:   "sign in, or paste a token",
	LogInToHost:     "paste a token",
	NameAuthority:   "as the certificate file in Backstory's settings",
	ConnectOpik:     "Use “Backstory: Connect to Opik”",
	GiveOpikKey:     "Enter a key with “Backstory: Connect to Opik”",
	AskWhyNotInOpik: "Sync to Opik on a chat's row says why",
}

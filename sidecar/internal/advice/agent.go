package advice

// forAgent has the steps that an agent can meet over MCP. It is never told how to undo a choice of the user's.
var forAgent = map[string]string{
	FindID:        "list_chats and search_chats give the ids",
	FindIDHere:    "list_chats and search_chats give the ids",
	NameBranch:    "give the argument branch, or ask list_chats for all",
	ShowFetched:   "get_chat reads it",
	ShowTurns:     "Only the user can read them",
	GoToCheckout:  "these tools work only in one, so ask the user to open it",
	GoToOneOfThem: "these tools work only in one, so ask the user to open it",

	TurnAgentOn: "the user's turning it on",
	MoveDataDir: "ask the user to make that folder writable",

	OpenMachine:    "the user must turn local-only off",
	OpenRepository: "the user must turn local-only off",
	OpenThatOne:    "the user must turn local-only off there",
	RemovePattern:  "The user must remove that pattern",
}

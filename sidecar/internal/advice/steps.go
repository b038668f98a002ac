package advice

// The next steps, as the command line words them. Each is part of a format, and a %s in it stands for one word.
const (
	// Naming chats.
	FindID        = "`backstory list --all` shows the ids"
	FindIDHere    = "`backstory list` shows the ids"
	ChooseExport  = "name one, as `backstory list --all` shows them"
	ShowChat      = "`backstory show %s` prints all"
	ShowFetched   = "`backstory show` prints it"
	ShowTurns     = "`backstory show` prints them"
	GoToCheckout  = "go to a checkout, or run `backstory list --all` for every chat"
	GoToOneOfThem = "go to one of them, or run `backstory list --all` for every chat"
	ListInNewHome = "run `backstory list` in its new place"

	// Reading the agents' files.
	NameCursorDir = "name Cursor's User folder with --cursor-dir"
	ReportDoctor  = "report what `backstory doctor` prints"
	TurnAgentsOn  = "which `backstory privacy agent NAME on` changes"
	TurnAgentOn   = "`backstory privacy agent %s on`"
	MoveDataDir   = "set BACKSTORY_HOME to a folder you can write"

	// Privacy.
	CheckPrivacy     = "`backstory privacy` and the chats that you excluded or forgot"
	OpenMachine      = "run `backstory privacy local-only off --machine`"
	OpenRepository   = "run `backstory privacy local-only off` in it"
	OpenThatOne      = "run `backstory privacy local-only off` in that repository"
	ChooseForMachine = "go to a checkout, or make the choice for the whole machine (--machine)"
	ListPatterns     = "`backstory privacy` lists those there are"
	RemovePattern    = "Remove it with `backstory privacy remove-pattern`"

	// Pull requests.
	AddChat          = "`backstory attach %s`, or a tick, adds it"
	AddFirstChat     = "name one (`backstory list --all` shows the ids), or link one to the branch"
	LeaveDetached    = "switch to a branch, or name the chats and give --pr"
	NameBranch       = "name the branch with --branch"
	NumberPull       = "give its number with --pr"
	ChoosePull       = "choose one with --pr and, if need be, --repo"
	AttachBrief      = "attach again with --mode brief"
	AttachFull       = "attach again with --mode full"
	CannotTraceLines = "`why` and `blame` cannot name them"

	// Connections.
	NameForge       = "name it in GH_HOST, GITLAB_HOST or GITEA_HOST, or in Backstory's user settings"
	NameSSHHost     = "name that there, and this one in GH_SSH_HOST, GITLAB_SSH_HOST or GITEA_SSH_HOST"
	NameProxy       = "name it in HTTPS_PROXY"
	BypassProxy     = "list the host in NO_PROXY"
	GiveHostToken   = "set %s with %s=%s or save a token in the editor"
	LogInToGitHub   = "set %s, run `gh auth login --hostname %s`, or save a token in the editor"
	LogInToHost     = "set %s with %s=%s, run `gh auth login --hostname %s`, or save a token in the editor"
	NameAuthority   = "in SSL_CERT_FILE or in Backstory's settings"
	ConnectOpik     = `Set OPIK_API_KEY for Opik Cloud or OPIK_URL_OVERRIDE for your own server, or run "Backstory: Connect to Opik" in the editor`
	GiveOpikKey     = `Set OPIK_API_KEY and OPIK_WORKSPACE, or run "Backstory: Connect to Opik" in the editor`
	AskWhyNotInOpik = "`backstory sync %s` says why"
)

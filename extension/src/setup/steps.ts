/** One part of the Get Started page. */
export interface Step {
  title: string;
  paragraphs: string[];
  /** Each button's title, and the command that it runs. */
  buttons: Record<string, string>;
}

export const steps: Step[] = [
  {
    title: 'See this branch’s chats',
    paragraphs: [
      'The chats of Cursor, Claude Code and Codex are already linked to your branches, including those from before you installed Backstory. Hover over one for the evidence, and right-click it to correct a link.',
      'To come back to them, click the count of chats in the status bar. In Cursor, Backstory’s icon is behind the arrow at the top of the side bar, where you can pin it.',
    ],
    buttons: { 'Show Chats': 'backstory.showChats', 'Search Chats': 'backstory.search' },
  },
  {
    title: 'Find the prompt behind a line',
    paragraphs: [
      'Annotations put each request beside the lines that it wrote. For one line, right-click it and choose “Why Is This Line Here?”',
    ],
    buttons: { 'Toggle Prompt Annotations': 'backstory.toggleAnnotations' },
  },
  {
    title: 'Share chats on a pull request',
    paragraphs: [
      'As the author, choose the turns, read the comment, then post it. As a reviewer, load what the author attached, and see the prompts beside the diff. GitHub, GitLab, Gitea and Forgejo are supported.',
    ],
    buttons: { 'Attach to PR': 'backstory.attach', 'Load Chats from Pull Request': 'backstory.fetch' },
  },
  {
    title: 'Sync to Opik',
    paragraphs: [
      'Each chat becomes a thread and each turn a trace, in Opik Cloud or on your own server. Send a branch, a whole repository, or each turn as it finishes.',
    ],
    buttons: { 'Connect to Opik': 'backstory.connectOpik' },
  },
  {
    title: 'Let the agent remember',
    paragraphs: [
      'Give Cursor’s agent read-only access to this repository’s earlier chats, and ask it “What did we decide about retries on this branch?” The same answers are there for you in a terminal.',
    ],
    buttons: { 'Set Up MCP': 'backstory.setUpMcp', 'Install the Command': 'backstory.installCommand' },
  },
  {
    title: 'Decide what may leave',
    paragraphs: [
      'Backstory keeps a local copy of your chats, writes nothing into your repository, and has no telemetry. Nothing is sent until you ask, and secrets are redacted first. No redactor catches every secret, so read the preview before you post.',
    ],
    buttons: {
      'Set Local-Only': 'backstory.setLocalOnly',
      'Choose Agents': 'backstory.chooseAgents',
      'Edit Redaction Patterns': 'backstory.editRedactionPatterns',
    },
  },
];

export const stepCommands = steps.flatMap(({ buttons }) => Object.values(buttons));

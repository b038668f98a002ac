-- Linking has two steps, each with its queue. A changed chat waits in link_unplaced until it has a seat in each
-- repository that it touches. A seat waits in link_stale, after a change to it or to git, until its ties are decided.
-- Repository 0 seats the chats that have none. A blob of lines is a link.Lines.

CREATE TABLE link_turns (
    number INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    facts  BLOB NOT NULL -- link.Turn as CBOR
);

-- The chats of best-of-N runs. A run may be read before or after them.
CREATE TABLE link_attempts (
    chat_id TEXT PRIMARY KEY,
    chosen  INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE link_unplaced (
    chat_id TEXT PRIMARY KEY REFERENCES chats (id) ON DELETE CASCADE,
    changes INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;

CREATE TRIGGER place_new_chat AFTER INSERT ON chats BEGIN
    INSERT INTO link_unplaced (chat_id) VALUES (new.id) ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE TRIGGER place_changed_chat AFTER UPDATE OF revision ON chats BEGIN
    INSERT INTO link_unplaced (chat_id) VALUES (new.id) ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
-- A parent's seat holds the lines of its subagents.
CREATE TRIGGER place_bereft_parent AFTER DELETE ON chats BEGIN
    INSERT INTO link_unplaced (chat_id) SELECT id FROM subagents JOIN chats ON id = parent_id WHERE child_id = old.id
        ON CONFLICT DO UPDATE SET changes = changes + 1;
END;

-- What a chat's place depends on. When a question gets another answer, the chat is placed again.
CREATE TABLE link_lookups (
    question TEXT NOT NULL,
    answer   TEXT NOT NULL,
    chat_id  TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    PRIMARY KEY (question, answer, chat_id)
) WITHOUT ROWID;
CREATE INDEX link_lookups_by_chat ON link_lookups (chat_id);

CREATE TABLE link_seats (
    chat_id       TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    repo_id       INTEGER NOT NULL,
    checkout_id   INTEGER NOT NULL, -- 0 in a repository other than the chat's own
    last_at       INTEGER NOT NULL,
    first_edit_at INTEGER,          -- null without edits here
    recent_paths  TEXT NOT NULL,    -- the files edited last, as JSON
    seat          BLOB NOT NULL,    -- link.Seat as CBOR
    UNIQUE (chat_id, repo_id)
);
CREATE INDEX link_seats_by_activity ON link_seats (repo_id, last_at, checkout_id, chat_id);
CREATE INDEX link_seats_at_home ON link_seats (chat_id, checkout_id);
CREATE INDEX link_seats_by_first_edit ON link_seats (repo_id, first_edit_at) WHERE first_edit_at IS NOT NULL;

CREATE TABLE link_stale (
    repo_id INTEGER NOT NULL,
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    changes INTEGER NOT NULL DEFAULT 0,   -- counts changes to the seat
    paths   TEXT NOT NULL DEFAULT '[]',   -- the files in which its lines changed, as JSON
    PRIMARY KEY (chat_id, repo_id)
) WITHOUT ROWID;

-- The lines that each chat wrote in each file.
CREATE TABLE link_files (
    repo_id INTEGER NOT NULL,
    path    TEXT NOT NULL,
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    lines   BLOB NOT NULL,
    PRIMARY KEY (repo_id, path, chat_id)
) WITHOUT ROWID;

CREATE TABLE link_ties (
    chat_id   TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    repo_id   INTEGER NOT NULL,
    branch_id INTEGER NOT NULL,
    tie       TEXT NOT NULL, -- link.Tie as JSON
    PRIMARY KEY (chat_id, repo_id, branch_id)
) WITHOUT ROWID;
CREATE INDEX link_ties_by_branch ON link_ties (branch_id);

CREATE TABLE link_verdicts (
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    repo_id INTEGER NOT NULL,
    turns   TEXT NOT NULL, -- link.TurnVerdict by turn id, as JSON
    UNIQUE (chat_id, repo_id)
);

CREATE TABLE link_progress (
    repo_id  INTEGER PRIMARY KEY,
    progress TEXT NOT NULL -- LinkProgress as JSON
);

CREATE TABLE link_walks (
    repo_id INTEGER PRIMARY KEY,
    walks   TEXT NOT NULL -- Walks as JSON
);

CREATE TABLE link_histories (
    repo_id INTEGER PRIMARY KEY,
    history TEXT NOT NULL -- link.History as JSON
);

CREATE TABLE link_commits (
    number   INTEGER PRIMARY KEY,
    repo_id  INTEGER NOT NULL,
    hash     TEXT NOT NULL,
    at       INTEGER NOT NULL,           -- the committer date, or until it is diffed the reflog's
    failures INTEGER NOT NULL DEFAULT 0,
    paths    TEXT,                       -- the files that gained lines, as JSON; null until it is diffed
    UNIQUE (repo_id, hash)
);
CREATE INDEX link_commits_undiffed ON link_commits (repo_id, at) WHERE paths IS NULL;

CREATE TABLE link_commit_files (
    repo_id INTEGER NOT NULL,
    path    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    lines   BLOB NOT NULL,
    PRIMARY KEY (repo_id, path, at, number)
) WITHOUT ROWID;

CREATE TABLE link_branch_commits (
    number    INTEGER NOT NULL,
    branch_id INTEGER NOT NULL,
    made      INTEGER NOT NULL, -- 0 if the branch only held it
    PRIMARY KEY (number, branch_id)
) WITHOUT ROWID;
CREATE INDEX link_branch_commits_by_branch ON link_branch_commits (branch_id);

-- Each rename of a file, in both directions.
CREATE TABLE link_renames (
    repo_id INTEGER NOT NULL,
    path    TEXT NOT NULL,
    other   TEXT NOT NULL,
    PRIMARY KEY (repo_id, path, other)
) WITHOUT ROWID;

-- The edited files that exist in each checkout.
CREATE TABLE link_working_files (
    checkout_id INTEGER NOT NULL,
    path        TEXT NOT NULL,
    repo_id     INTEGER NOT NULL,
    stamp       TEXT NOT NULL,
    blob        TEXT NOT NULL,
    branch_id   INTEGER NOT NULL, -- 0 without uncommitted lines
    lines       BLOB,             -- the uncommitted ones
    PRIMARY KEY (path, checkout_id)
) WITHOUT ROWID;
CREATE INDEX link_uncommitted ON link_working_files (repo_id, path) WHERE branch_id != 0;

CREATE TRIGGER drop_unedited_file AFTER DELETE ON link_files
WHEN NOT EXISTS (SELECT 1 FROM link_files WHERE repo_id = old.repo_id AND path = old.path) BEGIN
    DELETE FROM link_working_files WHERE path = old.path AND repo_id = old.repo_id;
END;

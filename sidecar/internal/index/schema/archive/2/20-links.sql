-- Edits are traced to commits in a step of their own, between placing and deciding. A commit waits for it while it has
-- doubts. All that the engine of format 1 derived is dropped here, and worked out again from the turns and from git.

DROP TABLE link_files;
DROP TABLE link_commit_files;
DROP TABLE link_working_files;
DELETE FROM link_walks;
UPDATE link_progress SET progress = json_remove(progress, '$.commits', '$.scans', '$.rules');

-- The chats whose link_turns and link_patches must be made anew before they are placed.
CREATE TABLE link_outdated (
    chat_id TEXT PRIMARY KEY REFERENCES chats (id) ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO link_outdated SELECT id FROM chats;

CREATE TABLE link_patches (
    number INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    edit   INTEGER NOT NULL,
    diff   BLOB NOT NULL -- in one S2 block
);
CREATE INDEX link_patches_by_turn ON link_patches (number);
CREATE INDEX link_patches_by_edit ON link_patches (edit);

-- Each chat's edits to each file. Under the path "." are the commits that it made.
CREATE TABLE link_files (
    repo_id  INTEGER NOT NULL,
    path     TEXT NOT NULL,
    chat_id  TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    edits    BLOB NOT NULL, -- []link.FileEdit as CBOR
    PRIMARY KEY (repo_id, path, chat_id)
) WITHOUT ROWID;
CREATE INDEX link_files_by_chat ON link_files (chat_id, repo_id);

-- From here on, paths lists all the files that a commit changed.
UPDATE link_commits SET paths = NULL, failures = 0;
ALTER TABLE link_commits ADD COLUMN doubts INTEGER NOT NULL DEFAULT 0;   -- counts the reasons to trace it
ALTER TABLE link_commits ADD COLUMN mainline INTEGER NOT NULL DEFAULT 0; -- the default branch holds it
ALTER TABLE link_commits ADD COLUMN author TEXT NOT NULL DEFAULT '';     -- a hash
ALTER TABLE link_commits ADD COLUMN identity TEXT NOT NULL DEFAULT '';   -- a hash that its rebased copies share
CREATE INDEX link_commits_by_time ON link_commits (repo_id, at);
CREATE INDEX link_commits_doubted ON link_commits (repo_id, at) WHERE doubts > 0;
CREATE INDEX link_commits_by_identity ON link_commits (identity) WHERE identity != '';

CREATE TABLE link_commit_files (
    repo_id INTEGER NOT NULL,
    path    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    PRIMARY KEY (repo_id, path, at, number)
) WITHOUT ROWID;

ALTER TABLE link_renames ADD COLUMN committed INTEGER NOT NULL DEFAULT 0; -- 0 if only a working tree showed it

CREATE TABLE link_landings (
    repo_id INTEGER NOT NULL,
    source  TEXT NOT NULL,    -- the file that was edited
    edit    INTEGER NOT NULL,
    number  INTEGER NOT NULL, -- the commit
    path    TEXT NOT NULL,    -- the file in which it landed
    landing BLOB NOT NULL,    -- blame.Landing as CBOR
    PRIMARY KEY (repo_id, source, edit, number, path)
) WITHOUT ROWID;
CREATE INDEX link_landings_moved ON link_landings (repo_id, path) WHERE source != path;
CREATE INDEX link_landings_by_commit ON link_landings (number);

-- What a commit removed from the files in which edits had landed, in case that moved to another file.
CREATE TABLE link_losses (
    number INTEGER PRIMARY KEY,
    losses BLOB NOT NULL -- blame.Loss by path, as CBOR
);

-- The last answer of blame for each file, from which the next one starts.
CREATE TABLE link_blames (
    repo_id INTEGER NOT NULL,
    path    TEXT NOT NULL,
    at      INTEGER NOT NULL, -- the time of its commit
    blame   BLOB NOT NULL,    -- linkdb.Blame as CBOR
    UNIQUE (repo_id, path)
);

-- The edited files of each checkout, and others in which edits wait to be committed.
CREATE TABLE link_working_files (
    checkout_id INTEGER NOT NULL,
    path        TEXT NOT NULL,
    repo_id     INTEGER NOT NULL,
    stamp       TEXT NOT NULL,
    blob        TEXT NOT NULL,
    branch_id   INTEGER NOT NULL, -- 0 unless it differs from HEAD
    edits       TEXT NOT NULL,    -- the source of each uncommitted edit, by its id, as JSON
    PRIMARY KEY (path, checkout_id)
) WITHOUT ROWID;
CREATE INDEX link_uncommitted ON link_working_files (repo_id, path) WHERE branch_id != 0;

-- Lines that a lost edit had taken may be another's.
CREATE TRIGGER doubt_lost_edits BEFORE DELETE ON link_files BEGIN
    UPDATE link_commits SET doubts = doubts + 1
        WHERE number IN (SELECT number FROM link_landings WHERE repo_id = old.repo_id AND source = old.path) AND at >= old.first_at;
    DELETE FROM link_blames WHERE repo_id = old.repo_id AND at >= old.first_at;
END;

CREATE TRIGGER drop_unedited_file AFTER DELETE ON link_files
WHEN NOT EXISTS (SELECT 1 FROM link_files WHERE repo_id = old.repo_id AND path = old.path) BEGIN
    DELETE FROM link_landings WHERE repo_id = old.repo_id AND source = old.path;
    -- A file may also hold edits that were moved there from another, and those must still be followed.
    UPDATE link_working_files SET stamp = 'doubted', edits = (SELECT json_group_object(key, value) FROM json_each(edits) WHERE value != old.path)
        WHERE repo_id = old.repo_id AND branch_id != 0 AND old.path IN (SELECT value FROM json_each(edits));
    DELETE FROM link_working_files WHERE path = old.path AND repo_id = old.repo_id AND edits IN ('null', '{}');
END;

CREATE TRIGGER drop_blames AFTER DELETE ON chats BEGIN
    DELETE FROM link_blames;
END;

-- Times are Unix milliseconds, and null when unknown.

CREATE TABLE meta (
    state_id TEXT NOT NULL,   -- the state file whose ids this archive refers to
    revision INTEGER NOT NULL -- the last one handed to a chat
);
INSERT INTO meta VALUES ('', 0);

CREATE TABLE chats (
    number        INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    title         TEXT NOT NULL,
    source        TEXT NOT NULL,
    store         TEXT NOT NULL,
    created_at    INTEGER,
    updated_at    INTEGER,
    turn_count    INTEGER NOT NULL,
    lines_added   INTEGER NOT NULL,
    lines_removed INTEGER NOT NULL,
    archived      INTEGER NOT NULL,
    subagent      INTEGER NOT NULL,
    removed       INTEGER NOT NULL DEFAULT 0,
    revision      INTEGER NOT NULL, -- above every earlier one, of any chat
    read_at       INTEGER NOT NULL, -- nanoseconds
    grown_at      INTEGER NOT NULL DEFAULT 0, -- when the read began that last added a turn
    head          TEXT NOT NULL     -- chat.Chat as JSON, without turns
);
CREATE INDEX chats_by_revision ON chats (revision);

CREATE TABLE turns (
    number        INTEGER PRIMARY KEY,
    chat_id       TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    id            TEXT NOT NULL,
    source_id     TEXT NOT NULL, -- differs from id when the turn was first read from a store without ids
    position      INTEGER,       -- null once another turn has taken its place
    richness      INTEGER NOT NULL,
    shape         TEXT NOT NULL,
    hash          TEXT NOT NULL,
    request_id    TEXT,
    started_at    INTEGER,
    step_count    INTEGER NOT NULL,
    lines_added   INTEGER NOT NULL,
    lines_removed INTEGER NOT NULL,
    excerpt       TEXT NOT NULL,
    files         TEXT NOT NULL, -- the edited files, as JSON
    UNIQUE (chat_id, id)
);
-- A common word is in most turns, and this is a fifth of their table.
CREATE INDEX turns_for_search ON turns (number, chat_id, id, position);
CREATE INDEX turns_by_request ON turns (request_id) WHERE request_id IS NOT NULL;

-- Apart from turns, so that listing a chat's turns reads few pages.
CREATE TABLE turn_bodies (
    number INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    body   BLOB NOT NULL -- chat.Turn as CBOR, in one S2 block
);

-- Either side may name the other, and either may be read first.
CREATE TABLE subagents (
    parent_id TEXT NOT NULL,
    child_id  TEXT NOT NULL,
    PRIMARY KEY (parent_id, child_id)
) WITHOUT ROWID;
CREATE INDEX subagents_by_child ON subagents (child_id);

-- What a store that holds none of a chat's messages knows of it.
CREATE TABLE notes (
    chat_id TEXT NOT NULL,
    store   TEXT NOT NULL,
    place   TEXT NOT NULL, -- Note as JSON, which reads as a chat.Place too
    UNIQUE (chat_id, store)
);

-- A row's id is its turn's number, or for a title the chat's number negated.
CREATE VIRTUAL TABLE search USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
-- Merging segments more often costs a first indexing more than it saves the queries.
INSERT INTO search (search, rank) VALUES ('automerge', 32), ('crisismerge', 64), ('hashsize', 4194304);

-- What other people attached to their pull requests. It is kept apart from the user's chats, so that nothing which sends
-- or counts those can come upon it. Fetching again makes a new row, with a new id.
CREATE TABLE fetched_pulls (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    repo_id INTEGER NOT NULL,
    name    TEXT NOT NULL, -- host/owner/repository#number
    pull    BLOB NOT NULL, -- FetchedPull as CBOR
    UNIQUE (repo_id, name)
);

CREATE TABLE fetched_chats (
    pull_id INTEGER NOT NULL REFERENCES fetched_pulls ON DELETE CASCADE,
    id      TEXT NOT NULL,
    title   TEXT NOT NULL,
    turns   BLOB NOT NULL, -- []chat.Turn as CBOR
    UNIQUE (pull_id, id)
);
CREATE INDEX fetched_chats_by_id ON fetched_chats (id);

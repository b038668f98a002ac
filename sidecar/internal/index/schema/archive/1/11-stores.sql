-- How far each of Cursor's stores has been followed.
CREATE TABLE stores (
    id       TEXT PRIMARY KEY,
    kind     TEXT NOT NULL,
    progress TEXT NOT NULL -- StoreProgress as JSON
);

-- The chats that each store lists. One is pending while changes is above changes_read.
CREATE TABLE entries (
    store        TEXT NOT NULL,
    chat_id      TEXT NOT NULL,
    stamp        TEXT NOT NULL,
    fingerprint  TEXT NOT NULL DEFAULT '',
    changes      INTEGER NOT NULL DEFAULT 1,
    changes_read INTEGER NOT NULL DEFAULT 0,
    active_at    INTEGER NOT NULL DEFAULT 0, -- the chat's last activity, by its own times or as observed
    audited_at   INTEGER NOT NULL DEFAULT 0, -- its last full read; 0 after a partial one
    unreadable   INTEGER NOT NULL DEFAULT 0,
    findings     TEXT,                       -- Findings as JSON
    place        TEXT,                       -- chat.Place as JSON, kept only while the entry is pending
    UNIQUE (store, chat_id)
);
CREATE INDEX entries_by_chat ON entries (chat_id);
CREATE INDEX entries_by_activity ON entries (store, active_at);
CREATE INDEX entries_by_audit ON entries (audited_at);
CREATE INDEX entries_pending ON entries (active_at) WHERE changes > changes_read;
CREATE INDEX entries_unreadable ON entries (chat_id) WHERE unreadable;

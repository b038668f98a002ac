CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity VALUES (lower(hex(randomblob(16))));

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

CREATE TABLE forgotten (
    chat_id TEXT PRIMARY KEY,
    erased  INTEGER NOT NULL DEFAULT 0 -- set once the archive's bytes are clean
);

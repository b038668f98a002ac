-- What was sent to each Opik server, workspace and project. It holds ids and hashes, and no chat text.
CREATE TABLE opik_threads (
    destination TEXT NOT NULL,
    chat_id     TEXT NOT NULL,
    status      TEXT, -- ThreadStatus as JSON
    record      TEXT, -- opik.Record as JSON
    PRIMARY KEY (destination, chat_id)
);

CREATE TABLE opik_excluded (chat_id TEXT PRIMARY KEY);

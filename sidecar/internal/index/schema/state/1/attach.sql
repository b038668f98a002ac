CREATE TABLE attach_choices (
    branch_id INTEGER PRIMARY KEY,
    choices   TEXT NOT NULL -- JSON
);

CREATE TABLE attachments (
    host       TEXT NOT NULL,
    repo       TEXT NOT NULL COLLATE NOCASE,
    number     INTEGER NOT NULL,
    attachment TEXT NOT NULL, -- JSON
    PRIMARY KEY (host, repo, number)
);

CREATE TABLE repos (
    id      INTEGER PRIMARY KEY,
    journal TEXT NOT NULL DEFAULT '{}' -- link.Journal as JSON: what the reflogs said before git expired them
);

CREATE TABLE checkouts (
    id      INTEGER PRIMARY KEY,
    repo_id INTEGER NOT NULL,
    facts   TEXT NOT NULL -- Checkout as JSON
);

-- Apart from checkouts, which every command reads.
CREATE TABLE checkout_logs (
    checkout_id INTEGER PRIMARY KEY,
    log         TEXT NOT NULL -- link.Log as JSON
);

CREATE TABLE branches (
    id          INTEGER PRIMARY KEY,
    repo_id     INTEGER NOT NULL,
    name        TEXT NOT NULL,
    anchor_name TEXT NOT NULL,
    anchor_at   INTEGER NOT NULL,
    merged_into INTEGER NOT NULL -- 0 unless it proved to be another branch under a second name
);
CREATE INDEX branches_by_repo ON branches (repo_id);

CREATE TABLE manual_links (
    branch_id INTEGER NOT NULL,
    chat_id   TEXT NOT NULL,
    linked    INTEGER NOT NULL, -- 0 for an unlink
    UNIQUE (chat_id, branch_id)
);
CREATE INDEX manual_links_by_branch ON manual_links (branch_id);

-- Where a chat was found, in case another checkout takes that path.
CREATE TABLE chat_checkouts (
    chat_id     TEXT PRIMARY KEY,
    checkout_id INTEGER NOT NULL
);

CREATE TABLE proofs (
    chat_id TEXT NOT NULL,
    repo_id INTEGER NOT NULL,
    proofs  TEXT NOT NULL, -- []link.Proof as JSON
    UNIQUE (chat_id, repo_id)
);

CREATE TRIGGER forget_links AFTER INSERT ON forgotten BEGIN
    DELETE FROM manual_links WHERE chat_id = new.chat_id;
    DELETE FROM chat_checkouts WHERE chat_id = new.chat_id;
    DELETE FROM proofs WHERE chat_id = new.chat_id;
END;

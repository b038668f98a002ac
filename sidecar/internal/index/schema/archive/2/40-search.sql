-- The search index gains a column for the later parts of camelCase names, and is filled again for link_outdated.
DROP TABLE search;
CREATE VIRTUAL TABLE search USING fts5 (
    text, parts, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
INSERT INTO search (search, rank) VALUES ('automerge', 32), ('crisismerge', 64), ('hashsize', 4194304);

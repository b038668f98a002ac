-- Forgetting can be undone, so a chat's links stay. They hold ids and commit hashes, and no text or path.
DROP TRIGGER forget_links;

-- Set on a chat that was forgotten for its own sake. A subagent that only went along comes back with its parent.
ALTER TABLE forgotten ADD COLUMN named INTEGER NOT NULL DEFAULT 0;

-- Set while the chat's own store lacks a turn that no other has replaced.
ALTER TABLE turns ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- A chat.Agent, which is empty for Cursor.
ALTER TABLE chats ADD COLUMN agent TEXT NOT NULL DEFAULT '';

package catalog

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
)

// Outdated is the warning that goes with an answer from an index that could not be written.
func Outdated(cause *index.UnwritableError) *protocol.Problem {
	return protocol.NewProblem(protocol.ProblemOutdated,
		"Answers may be out of date, and lack the latest chats, commits and links: Backstory %s. Nothing that was saved is lost. To catch up, %s.",
		cause.Reason(), cause.Remedy())
}

// Locate finds a folder's checkout, and reads no chat.
func (c *Catalog) Locate(ctx context.Context, folder location.Location) (*linker.Workspace, error) {
	if c.Behind == nil {
		return c.Linker.Locate(ctx, folder)
	}
	w, err := c.Linker.LocateForReading(ctx, folder)
	if err == nil && w.Outdated != nil {
		c.Behind(w.Outdated)
	}
	return w, err
}

// Excuse lets a request that only reads go on after a failure to write, with what the index already holds.
func (c *Catalog) Excuse(err error) error {
	unwritable := index.Unwritable(err)
	if unwritable == nil || c.Behind == nil {
		return err
	}
	c.Behind(unwritable)
	return nil
}

// ForWriting is the catalog for a request that must fail where the index cannot be brought up to date.
func (c Catalog) ForWriting() *Catalog {
	c.Behind = nil
	return &c
}

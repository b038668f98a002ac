package attach

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

// addOpikLinks gives each chat that has a thread its link.
func (a *Attacher) addOpikLinks(ctx context.Context, d *draft) (err error) {
	for i, id := range d.next.ChatIDs {
		if d.attachment.Chats[i].OpikURL, err = a.Opik.ThreadURL(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// opikLinkPatience keeps an Opik that does not answer from holding up a comment.
const opikLinkPatience = 5 * time.Second

func (a *Attacher) addOpikLinksIfQuick(ctx context.Context, d *draft) error {
	ctx, cancel := context.WithTimeout(ctx, opikLinkPatience)
	defer cancel()
	err := a.addOpikLinks(ctx, d)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not answer within %s", opikLinkPatience)
	}
	return err
}

// checkLinkMode says what posting will do. A preview syncs nothing, so a chat that is not in Opik has no link yet.
func (a *Attacher) checkLinkMode(ctx context.Context, d *draft) error {
	if err := a.Opik.CheckConnected(ctx); err != nil {
		d.obstruct(protocol.AsProblem(err))
		return nil
	}
	d.warn("Readers need access to your Opik project. Posting first syncs these chats to Opik whole, with the turns that are not ticked.")
	excluded, err := a.Store.Excluded(ctx, d.next.ChatIDs)
	if len(excluded) > 0 {
		d.warn("No link can be given for %s that you excluded from Opik.", english.Plural(len(excluded), "chat", ""))
	}
	if unsynced := lists.Without(d.withoutLink(), excluded); len(unsynced) > 0 {
		d.warn("%s not in Opik yet; links are added when you post.", english.Plural(len(unsynced), "chat is", "chats are"))
	}
	return err
}

// syncForLinks adds the links that the preview could not have, and changes nothing else in it.
func (a *Attacher) syncForLinks(ctx context.Context, d *draft) (err error) {
	if ids := d.syncable(); len(ids) > 0 {
		result, err := a.Opik.Sync(ctx, protocol.SyncParams{IDs: ids})
		if err != nil {
			return err
		}
		if len(result.Refused) > 0 {
			d.warn("Opik refused %s (%s).", english.Plural(len(result.Refused), "turn", ""), result.Refused[0].Reason)
		}
	}
	if err := a.addOpikLinks(ctx, d); err != nil {
		return err
	}
	if missing := d.withoutLink(); len(missing) == len(d.next.ChatIDs) {
		return protocol.NewProblem(protocol.ProblemInvalid,
			"None of these chats is in Opik, so there is nothing to link to; "+advice.AskWhyNotInOpik+", or use another mode.", missing[0])
	} else if len(missing) > 0 {
		d.warn("The comment has no link for %s that did not go to Opik.", english.Plural(len(missing), "chat", ""))
	}
	d.comments, err = render.Comments(d.attachment)
	return err
}

// syncable leaves out a chat that its agent no longer has, unless the user has named it.
func (d *draft) syncable() (ids []string) {
	for i, id := range d.next.ChatIDs {
		if !d.attachment.Chats[i].Chat.Get().Removed || d.chooser.Chats[id].Ticked() {
			ids = append(ids, id)
		}
	}
	return ids
}

func (d *draft) withoutLink() (ids []string) {
	for i, attached := range d.attachment.Chats {
		if attached.OpikURL == "" {
			ids = append(ids, d.next.ChatIDs[i])
		}
	}
	return ids
}

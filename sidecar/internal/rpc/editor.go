package rpc

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/location"
)

// editor calls back into the extension.
type editor struct {
	conn *jsonrpc2.Conn
	// holdsSecrets is false for a client that would leave editor/secret unanswered.
	holdsSecrets bool
}

const answerTimeout = 15 * time.Second

func ask[P, R any](ctx context.Context, e *editor, name protocol.Request[P, R], params P) (result R, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := e.conn.Call(ctx, string(name), params, &result); err != nil {
		return result, fmt.Errorf("the editor did not answer %s: %w", name, err)
	}
	return result, nil
}

func tell[P any](e *editor, name protocol.Notification[P], params P) {
	_ = e.conn.Notify(context.Background(), string(name), params) // fails only when the editor is gone
}

func (e *editor) Secrets(ctx context.Context, kind protocol.SecretKind, host string) ([]string, error) {
	if !e.holdsSecrets {
		return nil, nil
	}
	result, err := ask(ctx, e, protocol.GetSecret, protocol.SecretParams{Kind: kind, Host: host})
	return result.Values, err
}

func (e *editor) ReadFile(ctx context.Context, at location.Location) ([]byte, error) {
	result, err := ask(ctx, e, protocol.ReadFile, protocol.FileParams{URI: string(at)})
	if err != nil {
		return nil, err
	}
	if result.Text == nil {
		return nil, fs.ErrNotExist
	}
	return []byte(*result.Text), nil
}

func (e *editor) ReadDirectory(ctx context.Context, at location.Location) (protocol.DirectoryResult, error) {
	return ask(ctx, e, protocol.ReadDirectory, protocol.FileParams{URI: string(at)})
}

func (e *editor) ChatsChanged() { tell(e, protocol.ChatsChanged, protocol.None{}) }

func (e *editor) progress(progress protocol.Progress) { tell(e, protocol.ReportProgress, progress) }

// beat shares nothing with the work but the connection, so it stops only when the whole process does.
func (e *editor) beat(ctx context.Context) {
	beats := time.NewTicker(protocol.HeartbeatSeconds * time.Second)
	defer beats.Stop()
	for {
		select {
		case <-beats.C:
			tell(e, protocol.Heartbeat, protocol.None{})
		case <-ctx.Done():
			return
		}
	}
}

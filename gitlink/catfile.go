package gitlink

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A catFile is one running git cat-file --batch, which serves any number of objects.
type catFile struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
	kill   context.CancelFunc
	ended  bool
}

func startCatFile(ctx context.Context, r *Repo) (_ *catFile, err error) {
	// The process outlives the call that starts it.
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			kill()
		}
	}()
	c := &catFile{kill: kill}
	if c.cmd, err = r.command(life, "cat-file", "--batch"); err != nil {
		return nil, err
	}
	if c.in, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.out, c.cmd.Stderr = bufio.NewReader(out), &c.stderr
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *catFile) read(ctx context.Context, hash string) (object, error) {
	stop := context.AfterFunc(ctx, c.kill)
	found, refusal, err := c.exchange(hash)
	if stop() && err == nil {
		return found, refusal
	}
	c.end()
	complaint := strings.TrimSpace(c.stderr.String())
	switch {
	case ctx.Err() != nil:
		return object{}, ctx.Err()
	case strings.Contains(complaint, "promisor remote"): // older versions exit instead of answering "missing"
		return object{}, ErrMissingObject
	}
	return object{}, fmt.Errorf("git cat-file: %w: %s", err, complaint)
}

// exchange asks for one object. After a refusal the process can go on; after an error it cannot.
func (c *catFile) exchange(hash string) (found object, refusal, err error) {
	if _, err := io.WriteString(c.in, hash+"\n"); err != nil {
		return object{}, nil, err
	}
	header, err := c.out.ReadString('\n')
	if err != nil {
		return object{}, nil, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return object{}, ErrMissingObject, nil
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return object{}, nil, err
	}
	if size > MaxFileSize {
		_, err = io.CopyN(io.Discard, c.out, size+1)
		return object{}, errTooLarge, err
	}
	data := make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(c.out, data); err != nil {
		return object{}, nil, err
	}
	kind, err := plumbing.ParseObjectType(fields[1])
	return object{kind, data[:size]}, nil, err
}

func (c *catFile) end() {
	c.ended = true
	_ = c.in.Close()
	c.kill()
	_ = c.cmd.Wait() // its status says only that we ended it
}

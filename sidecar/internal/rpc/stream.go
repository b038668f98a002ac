package rpc

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"backstory/protocol"
)

// stream frames messages as LSP does. Unlike the library's codec, it answers a message that is oversized or
// malformed with an error, and goes on to the next.
type stream struct {
	in *bufio.Reader
	// atEnd runs when the input ends, while answers can still be written.
	atEnd func()

	mu      sync.Mutex
	out     io.Writer
	failure error // why reading stopped, unless the input simply ended
}

func (s *stream) ReadObject(message any) error {
	for {
		body, length, err := s.readFrame()
		if err != nil {
			s.end(err)
			return io.EOF
		}
		switch {
		case length > protocol.MaxMessageBytes:
			err = s.refuse(body, jsonrpc2.CodeInvalidRequest, fmt.Sprintf("the message has %d bytes, and the limit is 16 MiB", length))
		case !json.Valid(body):
			err = s.refuse(nil, jsonrpc2.CodeParseError, "the message is not valid JSON")
		case !gjson.ParseBytes(body).IsObject() || json.Unmarshal(body, message) != nil:
			err = s.refuse(body, jsonrpc2.CodeInvalidRequest, "the message is not a JSON-RPC request or response")
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// startBytes of an oversized message are kept, to find its id.
const startBytes = 4096

func (s *stream) readFrame() (body []byte, length int64, err error) {
	header, err := textproto.NewReader(s.in).ReadMIMEHeader()
	if err != nil {
		return nil, 0, err
	}
	if length, err = strconv.ParseInt(header.Get("Content-Length"), 10, 64); err != nil || length < 0 {
		return nil, 0, errors.New("a message has no valid Content-Length")
	}
	kept := length
	if length > protocol.MaxMessageBytes {
		kept = startBytes
	}
	body = make([]byte, kept)
	if _, err = io.ReadFull(s.in, body); err == nil {
		_, err = io.CopyN(io.Discard, s.in, length-kept)
	}
	return body, length, err
}

func (s *stream) end(cause error) {
	s.atEnd()
	if !errors.Is(cause, io.EOF) && !errors.Is(cause, io.ErrUnexpectedEOF) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failure = fmt.Errorf("cannot read the editor's messages: %w; each must start with a Content-Length header", cause)
	}
}

func (s *stream) err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

func (s *stream) refuse(start []byte, code int64, reason string) error {
	id := json.RawMessage("null")
	// Without a method it may be an answer to us, whose id the editor would mistake for one of its own.
	if found := gjson.GetManyBytes(start, "id", "method"); found[1].Exists() && (found[0].Type == gjson.Number || found[0].Type == gjson.String) {
		if raw := []byte(found[0].Raw); json.Valid(raw) {
			id = raw
		}
	}
	return s.WriteObject(map[string]any{"jsonrpc": "2.0", "id": id, "error": &jsonrpc2.Error{Code: code, Message: reason}})
}

func (s *stream) WriteObject(message any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return jsonrpc2.VSCodeObjectCodec{}.WriteObject(s.out, message)
}

func (s *stream) Close() error { return nil }

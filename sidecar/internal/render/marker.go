package render

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

const (
	markerFamily  = "<!-- backstory:"
	markerOpening = markerFamily + "v1 "
	markerClosing = " -->"
)

// Marker is the hidden first line of a comment. Anyone can copy one, so check the comment's author too.
type Marker struct {
	// Part counts from 1.
	Part int
	// ChatIDs are those of all the parts. Only the first part lists them.
	ChatIDs []string
	// Agents has one for each of ChatIDs. A comment that names none is Cursor's alone.
	Agents []chat.Agent
	Mode   protocol.AttachMode
}

func (m Marker) line() string {
	line := fmt.Sprintf("%spart=%d mode=%s", markerOpening, m.Part, m.Mode)
	if len(m.ChatIDs) > 0 {
		line += " chats=" + strings.Join(lists.Map(m.ChatIDs, escapeHidden), ",")
	}
	if slices.ContainsFunc(m.Agents, func(agent chat.Agent) bool { return agent != chat.AgentCursor }) {
		line += " agents=" + strings.Join(lists.Map(m.Agents, chat.Agent.ID), ",")
	}
	return line + markerClosing
}

// escapeHidden is for a name in an HTML comment, which two dashes in a row end for some parsers.
func escapeHidden(name string) string {
	return strings.ReplaceAll(url.QueryEscape(name), "--", "%2D%2D")
}

// ParseMarker reads the marker that a comment starts with. One that is quoted further down does not count.
func ParseMarker(body string) (Marker, bool) {
	line, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	fields, opened := strings.CutPrefix(line, markerOpening)
	fields, _, closed := strings.Cut(fields, markerClosing)
	var marker Marker
	for field := range strings.FieldsSeq(fields) {
		switch name, value, _ := strings.Cut(field, "="); name {
		case "part":
			marker.Part, _ = strconv.Atoi(value)
		case "mode":
			marker.Mode = protocol.AttachMode(value)
		case "chats":
			for escaped := range strings.SplitSeq(value, ",") {
				if id, err := url.QueryUnescape(escaped); err == nil && id != "" {
					marker.ChatIDs = append(marker.ChatIDs, id)
				}
			}
		case "agents":
			marker.Agents = lists.Map(strings.Split(value, ","), func(id string) chat.Agent {
				if agent, known := chat.AgentWithID(id); known {
					return agent
				}
				return chat.Agent(id)
			})
		}
	}
	if marker.Agents == nil && len(marker.ChatIDs) > 0 {
		marker.Agents = slices.Repeat([]chat.Agent{chat.AgentCursor}, len(marker.ChatIDs))
	}
	if !opened || !closed || marker.Part < 1 {
		return Marker{}, false
	}
	return marker, true
}

package source

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
)

// ByAgent has the reader of each agent.
type ByAgent map[chat.Agent]Reader

// While gives readers that leave an agent's folders alone whenever isOn says no.
func (readers ByAgent) While(isOn func(chat.Agent) bool) (all Readers) {
	for _, agent := range chat.Agents {
		if reader := readers[agent]; reader != nil {
			all = append(all, switched{agent, Readers{reader}, isOn})
		}
	}
	return all
}

// AgentsOfStores maps the id of each store that exists now to its agent.
func (all Readers) AgentsOfStores() map[string]chat.Agent {
	agents := map[string]chat.Agent{}
	for _, reader := range offering[switched](all) {
		for _, store := range reader.Stores() {
			agents[store.ID()] = reader.agent
		}
	}
	return agents
}

// SearchedInVain gives the folders that were tried for each agent that is on, and whose main store is in none of them.
func (all Readers) SearchedInVain() map[chat.Agent][]string {
	folders := map[chat.Agent][]string{}
	for _, reader := range offering[switched](all) {
		if slices.ContainsFunc(reader.Stores(), func(store Store) bool { return store.Kind().Live }) {
			continue
		}
		for _, searcher := range offering[Searcher](reader.now()) {
			folders[reader.agent] = searcher.Searched()
		}
	}
	return folders
}

// switched is one agent's reader, and none while the agent is off.
type switched struct {
	agent  chat.Agent
	reader Readers
	isOn   func(chat.Agent) bool
}

func (s switched) now() Readers {
	if s.isOn(s.agent) {
		return s.reader
	}
	return nil
}

func (s switched) Stores() []Store              { return s.now().Stores() }
func (s switched) WatchDirs() []string          { return s.now().WatchDirs() }
func (s switched) Deleted(kind, id string) bool { return s.now().Deleted(kind, id) }
func (s switched) Check() *protocol.Problem     { return s.now().Check() }

func (s switched) Running(ctx context.Context, chatIDs []string) map[string]bool {
	return s.now().Running(ctx, chatIDs)
}

// These two touch no file. Links that were found by a key must also stay as they are.
func (s switched) FolderKeys(folder string) []string { return s.reader.FolderKeys(folder) }
func (s switched) Notice(path string)                { s.reader.Notice(path) }

package location

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strings"
)

const sshAuthority = "ssh-remote+"

// plainAuthority gives an SSH host's authority as ssh-remote+[user@]host[:port]. The editor also writes it as the
// hex of a JSON object. One with other fields may be another machine, and stays as it is.
func plainAuthority(authority string) string {
	authority = strings.ToLower(authority)
	encoded, isSSH := strings.CutPrefix(authority, sshAuthority)
	if !isSSH {
		return authority
	}
	text, err := hex.DecodeString(encoded)
	if err != nil {
		return authority
	}
	var target struct {
		HostName string      `json:"hostName"`
		User     string      `json:"user"`
		Port     json.Number `json:"port"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&target) != nil || target.HostName == "" {
		return authority
	}
	plain := target.HostName
	if target.User != "" {
		plain = target.User + "@" + plain
	}
	if target.Port != "" {
		plain += ":" + target.Port.String()
	}
	return sshAuthority + strings.ToLower(plain)
}

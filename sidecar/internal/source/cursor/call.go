package cursor

import (
	"cmp"

	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// callFields gathers the fields of a message's tool call.
type callFields struct {
	any    bool
	call   toolcall.Call
	binary rawjson.Value
}

func (f *callFields) setScanned(name string, value rawjson.Value, bulk rawjson.Span) {
	if name == "result" {
		f.call.ResultBulk = bulk
	}
	f.set(name, value)
}

func (f *callFields) set(name string, value rawjson.Value) {
	f.any = true
	switch call := &f.call; name {
	case "tool":
		call.Number = value.Int()
	case "name":
		call.Name = value.Text()
	case "toolCallId":
		call.ID = value.Text()
	case "modelCallId":
		call.ModelCallID = value.Text()
	case "status":
		call.Status = value.Text()
	case "userDecision":
		call.Decision = value.Text()
	case "rawArgs":
		call.Arguments = value
	case "params":
		call.Parameters = value
	case "result":
		call.Result = value
	case "error":
		call.Error = value
	case "additionalData":
		call.Extra = value
	case "toolCallBinary":
		f.binary = value
	}
}

// decode fills in from the call's binary form what its JSON lacks.
func (f *callFields) decode() toolcall.Call {
	call := f.call
	if !f.binary.IsEmpty() && (call.Result.IsEmpty() || call.Arguments.IsEmpty() && call.Parameters.IsEmpty()) {
		fillFromBinary(&call, agent.BinaryCall(f.binary.Text()))
	}
	return call
}

func fillFromBinary(call *toolcall.Call, binary toolcall.Call) {
	if call.Number == 0 {
		call.Name = cmp.Or(call.Name, binary.Name)
	}
	if call.Parameters.IsEmpty() {
		call.Parameters = binary.Arguments
	}
	if call.Result.IsEmpty() {
		call.Result, call.ResultBulk = binary.Result, rawjson.Span{}
	}
	call.ID, call.Status = cmp.Or(call.ID, binary.ID), cmp.Or(call.Status, binary.Status)
}

package protocol

// Doctor reports what was found and what could not be read, with no chat text, secret or home path.
const Doctor Request[None, DoctorResult] = "doctor"

// DoctorResult is the report as text, ready for a bug report.
type DoctorResult struct {
	Text string `json:"text"`
}

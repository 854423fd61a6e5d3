package fleet

import "errors"

// Class is what an error means to ngkeeper, whichever service gave it.
type Class string

// The classes of error.
const (
	// Busy means that nothing happened and a later try may work: throttling, a conflict, a stale read, no time left.
	Busy Class = "busy"
	// Denied means that the caller lacks a permission or valid credentials.
	Denied Class = "denied"
	// NotFound means that the thing asked for does not exist.
	NotFound Class = "not found"
	// Refused means that the service understood the call and said no.
	Refused Class = "refused"
	// Broken means that there was no usable answer, so a write may or may not have happened.
	Broken Class = "broken"
	// NewerFormat means that a later release wrote the record.
	NewerFormat Class = "newer format"
)

// Error is a failed call or an unusable answer.
type Error struct {
	Class Class
	// Action is the IAM action under way, such as "eks:DescribeNodegroup".
	Action string
	// Code is the service's error code, if it gave one.
	Code    string
	Message string
	Cause   error
}

func (e *Error) Error() string {
	if e.Code == "" {
		return e.Action + ": " + e.Message
	}
	return e.Action + ": " + e.Code + ": " + e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// AsError finds the Error in a non-nil err. Anything else counts as Broken.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Class: Broken, Action: "ngkeeper", Message: err.Error(), Cause: err}
}

// Is reports whether err is of the class.
func Is(err error, class Class) bool { return err != nil && AsError(err).Class == class }

// RefusedByAWS reports whether the service itself denied or refused the call, and not one of ngkeeper's own checks.
func RefusedByAWS(err error) bool {
	return Is(err, Denied) || (Is(err, Refused) && AsError(err).Code != "")
}

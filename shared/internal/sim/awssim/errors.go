package awssim

import (
	"fmt"
	"net/http"
)

// CodeUnsupported answers a request that the simulator does not model. AWS has no such code.
const CodeUnsupported = "SimulatorUnsupported"

// Error is an AWS error as it goes over the wire.
type Error struct {
	Status        int
	Code, Message string

	item Item // the item that failed a DynamoDB condition, when it was asked for
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func refusal(code, format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) withStatus(status int) *Error {
	e.Status = status
	return e
}

func unsupported(format string, args ...any) *Error {
	return refusal(CodeUnsupported, "the simulator does not model "+format, args...)
}

func notFound(format string, args ...any) *Error {
	return refusal("ResourceNotFoundException", format, args...).withStatus(http.StatusNotFound)
}

func speaksQuery(service string) bool { return service == AutoScaling || service == STS }

// Throttled is how the call's service says to slow down.
func Throttled(c *Call) *Error {
	switch {
	case c.Service == EKS:
		return refusal("TooManyRequestsException", "Too Many Requests").withStatus(http.StatusTooManyRequests)
	case speaksQuery(c.Service):
		return refusal("Throttling", "Rate exceeded")
	}
	return refusal("ThrottlingException", "Rate exceeded")
}

// AccessDenied is how the call's service says that IAM forbids it.
func AccessDenied(c *Call) *Error {
	err := refusal("AccessDeniedException", "User: %s is not authorized to perform: %s", callerARN(c.Caller), c.Action())
	if len(c.Resources) > 0 {
		err.Message += " on resource: " + c.Resources[0].ARN
	}
	if speaksQuery(c.Service) {
		err.Code = "AccessDenied"
	}
	if speaksQuery(c.Service) || c.Service == EKS {
		err.Status = http.StatusForbidden
	}
	return err
}

// ServerError is the 500 of the call's service.
func ServerError(c *Call) *Error {
	code := "InternalServerError"
	switch c.Service {
	case EKS:
		code = "ServerException"
	case AutoScaling, STS:
		code = "InternalFailure"
	case EventBridge:
		code = "InternalException"
	}
	return refusal(code, "An internal error occurred").withStatus(http.StatusInternalServerError)
}

// NotActive is EKS's 409 for a nodegroup that cannot be updated in its present state.
func NotActive() *Error {
	return inUse("Nodegroup cannot be updated as it is currently not in Active State")
}

func inUse(format string, args ...any) *Error {
	return refusal("ResourceInUseException", format, args...).withStatus(http.StatusConflict)
}

// invalid is how the call's service refuses a bad argument.
func (c *Call) invalid(format string, args ...any) *Error {
	switch {
	case c.Service == EKS, c.Service == Tagging:
		return refusal("InvalidParameterException", format, args...)
	case speaksQuery(c.Service):
		return refusal("ValidationError", format, args...)
	}
	return refusal("ValidationException", format, args...)
}

func (c *Call) badToken() *Error {
	err := c.invalid("The next token is not valid")
	switch c.Service {
	case AutoScaling, SSM:
		err.Code = "InvalidNextToken"
	case EventBridge:
		err.Code = "InvalidToken"
	}
	return err
}

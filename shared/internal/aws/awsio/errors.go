package awsio

import (
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

// classes holds the codes whose HTTP status does not tell their meaning. The SDK lists those for throttling.
var classes = map[string]fleet.Class{
	"ConditionalCheckFailedException": fleet.Busy,
	"ResourceContention":              fleet.Busy,
	"ResourceInUse":                   fleet.Busy,
	"ResourceInUseException":          fleet.Busy,
	"ScalingActivityInProgress":       fleet.Busy,
	"TooManyUpdates":                  fleet.Busy,

	"AccessDenied":                fleet.Denied,
	"AccessDeniedException":       fleet.Denied,
	"ExpiredToken":                fleet.Denied,
	"ExpiredTokenException":       fleet.Denied,
	"InvalidSignatureException":   fleet.Denied,
	"UnrecognizedClientException": fleet.Denied,

	"ParameterNotFound":         fleet.NotFound,
	"ResourceNotFoundException": fleet.NotFound,
}

func classify(action string, err error) *fleet.Error {
	failure := &fleet.Error{Class: fleet.Broken, Action: action, Message: err.Error(), Cause: err}
	answer, answered := errors.AsType[smithy.APIError](err)
	response, responded := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || !responded {
		return failure
	}
	failure.Code, failure.Message = answer.ErrorCode(), answer.ErrorMessage()
	switch status := response.HTTPStatusCode(); {
	case classes[failure.Code] != "":
		failure.Class = classes[failure.Code]
	case isThrottling(err), status == http.StatusTooManyRequests:
		failure.Class = fleet.Busy
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		failure.Class = fleet.Denied
	case failure.Code == "ValidationError" && strings.Contains(failure.Message, "AutoScalingGroup name not found"):
		failure.Class = fleet.NotFound
	case status >= http.StatusBadRequest && status < http.StatusInternalServerError && status != http.StatusRequestTimeout:
		failure.Class = fleet.Refused
	}
	return failure
}

func isThrottling(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// plain takes the SDK's wrapping off an error.
func plain(err error) error {
	if err == nil {
		return nil
	}
	return fleet.AsError(err)
}

func emptyReply(action string) error {
	return &fleet.Error{Class: fleet.Broken, Action: action, Message: "the reply lacks what was asked for"}
}

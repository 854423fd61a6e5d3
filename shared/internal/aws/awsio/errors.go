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
	"UnauthorizedOperation":       fleet.Denied,
	"UnrecognizedClientException": fleet.Denied,

	"InvalidInstanceID.NotFound": fleet.NotFound,
	"ParameterNotFound":          fleet.NotFound,
	"ResourceNotFoundException":  fleet.NotFound,
}

func classify(action string, err error) *fleet.Error {
	failure := &fleet.Error{Class: fleet.Broken, Action: action, Message: err.Error(), Cause: err}
	answer, answered := errors.AsType[smithy.APIError](err)
	response, responded := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || !responded {
		return failure
	}
	failure.Code, failure.Message = answer.ErrorCode(), answer.ErrorMessage()
	failure.Class = classOf(failure.Code, response.HTTPStatusCode())
	if failure.Code == "ValidationError" && strings.Contains(failure.Message, "AutoScalingGroup name not found") {
		failure.Class = fleet.NotFound
	}
	return failure
}

func classOf(code string, status int) fleet.Class {
	switch _, throttled := retry.DefaultThrottleErrorCodes[code]; {
	case classes[code] != "":
		return classes[code]
	case throttled, status == http.StatusTooManyRequests:
		return fleet.Busy
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fleet.Denied
	case status >= http.StatusBadRequest && status < http.StatusInternalServerError && status != http.StatusRequestTimeout:
		return fleet.Refused
	}
	return fleet.Broken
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

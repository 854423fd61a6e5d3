package awsio

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

func TestEC2sErrorsInsideASuccessGetTheirClass(t *testing.T) {
	for code, want := range map[types.ErrorCode]fleet.Class{
		"UnauthorizedOperation": fleet.Denied, "Client.UnauthorizedOperation": fleet.Denied, "RequestLimitExceeded": fleet.Busy,
		"InvalidInstanceID.NotFound": fleet.NotFound, "TagLimitExceeded": fleet.Refused,
	} {
		if err := instanceFailure("instance/i-1", types.FailureInfo{ErrorCode: code, StatusCode: 400}); !fleet.Is(err, want) {
			t.Errorf("%s is %s, want %s", code, fleet.AsError(err).Class, want)
		}
	}
}

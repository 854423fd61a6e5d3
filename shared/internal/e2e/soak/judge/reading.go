package judge

import (
	"bytes"
	"encoding/xml"
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// reading is one group in an answer to DescribeAutoScalingGroups.
type reading struct {
	awssim.Sizes
	asg     string
	answer  []byte
	parsed  *details
	at      time.Time
	resized bool
	// overtaken says that another invocation of the function has written since.
	overtaken bool
}

type details struct {
	Name      string                        `xml:"AutoScalingGroupName"`
	ARN       string                        `xml:"AutoScalingGroupARN"`
	Created   time.Time                     `xml:"CreatedTime"`
	Base      int                           `xml:"MixedInstancesPolicy>InstancesDistribution>OnDemandBaseCapacity"`
	Tags      []struct{ Key, Value string } `xml:"Tags>member"`
	Suspended []string                      `xml:"SuspendedProcesses>member>ProcessName"`
}

// details parses the answer when it is first needed, since that is slow.
func (r *reading) details() *details {
	if r.parsed == nil {
		var answer struct {
			Groups []*details `xml:"DescribeAutoScalingGroupsResult>AutoScalingGroups>member"`
		}
		if err := xml.Unmarshal(r.answer, &answer); err != nil {
			panic(err) // The simulator wrote this.
		}
		for _, group := range answer.Groups {
			if group.Name == r.asg {
				r.parsed = group
			}
		}
	}
	return r.parsed
}

func (r *reading) tag(key string) string {
	if bytes.Contains(r.answer, []byte(key)) {
		for _, tag := range r.details().Tags {
			if tag.Key == key {
				return tag.Value
			}
		}
	}
	return ""
}

func (r *reading) awakeTag() (sizes awssim.Sizes, readable bool) { return parseSizes(r.tag(AwakeTag)) }

// shows reports whether the group was read with the process suspended, or with the tag.
func (r *reading) shows(d declaration) bool {
	if d.field == model.Processes {
		return slices.Contains(r.details().Suspended, d.value)
	}
	return slices.ContainsFunc(r.details().Tags, func(tag struct{ Key, Value string }) bool {
		return model.Tag(tag.Key) == d.field && tag.Value == d.value
	})
}

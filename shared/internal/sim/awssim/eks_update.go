package awssim

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// tolerableIssues are the health issues that EKS's refusal names as no bar to an update.
var tolerableIssues = []string{"AsgInstanceLaunchFailures", "InstanceLimitExceeded", "InsufficientFreeAddresses", "ClusterUnreachable"}

// ScalingConfig holds the sizes of an EKS call. What is nil was not sent.
type ScalingConfig struct {
	Min     *int `json:"minSize,omitempty"`
	Desired *int `json:"desiredSize,omitempty"`
	Max     *int `json:"maxSize,omitempty"`
}

func (z *ScalingConfig) over(sizes Sizes) Sizes {
	if z == nil {
		return sizes
	}
	return Sizes{Min: valueOr(z.Min, sizes.Min), Desired: valueOr(z.Desired, sizes.Desired), Max: valueOr(z.Max, sizes.Max)}
}

func (z Sizes) config() *ScalingConfig {
	return &ScalingConfig{Min: &z.Min, Desired: &z.Desired, Max: &z.Max}
}

// UpdateConfig says how many nodes an upgrade may take at once.
type UpdateConfig struct {
	MaxUnavailable           *int   `json:"maxUnavailable,omitempty"`
	MaxUnavailablePercentage *int   `json:"maxUnavailablePercentage,omitempty"`
	UpdateStrategy           string `json:"updateStrategy,omitempty"`
}

// LabelChanges edits a nodegroup's Kubernetes labels.
type LabelChanges struct {
	Set    map[string]string `json:"addOrUpdateLabels,omitempty"`
	Remove []string          `json:"removeLabels,omitempty"`
}

func (c *Call) checkSizes(z Sizes) *Error {
	switch {
	case z.Min < 0 || z.Desired < 0 || z.Max < 1:
		return c.invalid("minSize and desiredSize must be at least 0, and maxSize at least 1")
	case z.Min > z.Desired:
		return c.invalid("Minimum capacity %d can't be greater than desired size %d", z.Min, z.Desired)
	case z.Desired > z.Max:
		return c.invalid("desired capacity %d can't be greater than max size %d", z.Desired, z.Max)
	}
	return nil
}

func (c *Call) checkUpdateConfig(config UpdateConfig, z Sizes) *Error {
	if n := config.MaxUnavailable; n != nil && (*n < 1 || *n > z.Max) {
		return c.invalid("max-unavailable must be within the range 1 and max size of the node group")
	}
	return nil
}

// checkToken holds a rule that no API model states. EKS refused a 32-character token on CreateCluster:
// https://github.com/ansible-collections/community.aws/issues/817. The simulator assumes it of every call.
func (c *Call) checkToken(token string) *Error {
	if token != "" && (len(token) < 33 || len(token) > 126) {
		return c.invalid("The client request token parameter must be between 33 and 126 characters.")
	}
	return nil
}

type update struct {
	id, kind, status string
	created          time.Time
	params           []object
	errors           []object
	finish           func() // set while the update hangs
}

func (u *update) reply() object {
	return object{"update": object{
		"id": u.id, "type": u.kind, "status": u.status, "createdAt": epoch(u.created),
		"params": append([]object{}, u.params...), "errors": append([]object{}, u.errors...),
	}}
}

// startUpdate makes the nodegroup UPDATING for a while. Then land returns the state to end in, or why it failed.
func (s *Sim) startUpdate(n *nodegroup, kind string, lasts time.Duration, land func(nodegroupState) (nodegroupState, *Issue)) *update {
	u := &update{id: s.newUUID(), kind: kind, status: "InProgress", created: s.now}
	n.updates[u.id], n.running = u, u
	n.change(s.now).status = statusUpdating
	finish := func() {
		if n.running != u {
			return
		}
		landed, failure := land(n.live)
		state := n.change(s.now)
		if failure != nil {
			u.status, u.errors = "Failed", []object{{"errorCode": failure.Code, "errorMessage": failure.Message}}
		} else {
			u.status, *state = "Successful", landed
		}
		state.status, state.modified, n.running = statusActive, s.now, nil
	}
	if n.hang && kind == "ConfigUpdate" {
		u.finish = finish
	} else {
		s.after(lasts, finish)
	}
	return u
}

func (s *Sim) checkUpdatable(n *nodegroup) *Error {
	if n.live.status != statusActive {
		return NotActive()
	}
	tolerated := tolerableIssues
	if s.opts.Readings.DegradedRefusesAll {
		tolerated = nil
	}
	for _, issue := range n.live.issues {
		if !slices.Contains(tolerated, issue.Code) {
			return refusal("InvalidRequestException", "Nodegroup health has issues other than [ %s ]", strings.Join(tolerated, ", "))
		}
	}
	return nil
}

// UpdateNodegroupConfig is the EKS call.
type UpdateNodegroupConfig struct {
	Cluster      string         `json:"name"`
	Nodegroup    string         `json:"nodegroupName"`
	Scaling      *ScalingConfig `json:"scalingConfig,omitempty"`
	Labels       *LabelChanges  `json:"labels,omitempty"`
	UpdateConfig *UpdateConfig  `json:"updateConfig,omitempty"`
	Token        string         `json:"clientRequestToken,omitempty"`
}

func (r *UpdateNodegroupConfig) describe(s *Sim, c *Call) {
	s.describeNodegroupCall(c, "UpdateNodegroupConfig", r.Cluster, r.Nodegroup, true)
}

func (r *UpdateNodegroupConfig) run(s *Sim, c *Call) (any, *Error) {
	if err := c.checkToken(r.Token); err != nil {
		return nil, err
	}
	n, err := s.findNodegroup(r.Cluster, r.Nodegroup)
	if err != nil {
		return nil, err
	}
	if first := n.tokens[r.Token]; first != nil && s.now.Sub(first.created) < tokenLifetime {
		return first.reply(), nil
	}
	if err := s.checkUpdatable(n); err != nil {
		return nil, err
	}
	if r.Scaling == nil && r.Labels == nil && r.UpdateConfig == nil {
		return nil, c.invalid("You cannot specify an empty request") // https://github.com/kubernetes-sigs/cluster-api-provider-aws/issues/3435
	}
	sizes, sent := r.Scaling.over(n.asg.live.sizes), r.Scaling
	if r.Scaling != nil && !s.opts.Readings.OmittedSizesFromASG {
		sizes = r.Scaling.over(n.live.sizes)
		sent = sizes.config()
	}
	if err := c.checkSizes(sizes); r.Scaling != nil && err != nil {
		return nil, err
	}
	if err := c.checkUpdateConfig(valueOr(r.UpdateConfig, n.live.updateConfig), sizes); err != nil {
		return nil, err
	}
	if s.opts.Readings.UpdateEqualToCopyIgnored && r.Scaling.over(n.live.sizes) == n.live.sizes {
		sent = nil
	}
	var failure *Issue
	if len(n.failures) > 0 {
		failure, n.failures = &n.failures[0], n.failures[1:]
	}
	u := s.startUpdate(n, "ConfigUpdate", UpdateTime, func(state nodegroupState) (nodegroupState, *Issue) {
		if failure != nil {
			return state, failure
		}
		return r.land(s, n.asg, sent, state)
	})
	u.params = r.params()
	if r.Token != "" && !s.opts.Readings.TokensForgotten {
		n.tokens[r.Token] = u
	}
	return u.reply(), nil
}

func (r *UpdateNodegroupConfig) land(s *Sim, a *asg, sizes *ScalingConfig, state nodegroupState) (nodegroupState, *Issue) {
	if sizes != nil {
		if err := s.do(eksCaller, &UpdateAutoScalingGroup{ASG: a.name, Min: sizes.Min, Desired: sizes.Desired, Max: sizes.Max}); err != nil {
			return state, &Issue{Code: "Unknown", Message: err.Error()}
		}
	}
	if r.Labels != nil {
		state.labels = edited(state.labels, r.Labels.Set, r.Labels.Remove)
	}
	if ignored := r.Scaling != nil && sizes == nil; !ignored {
		state.sizes = a.live.sizes
	}
	state.updateConfig = valueOr(r.UpdateConfig, state.updateConfig)
	return state, nil
}

func (r *UpdateNodegroupConfig) params() (params []object) {
	add := func(kind string, value *int) {
		if value != nil {
			params = append(params, object{"type": kind, "value": strconv.Itoa(*value)})
		}
	}
	sizes := valueOr(r.Scaling, ScalingConfig{})
	add("MinSize", sizes.Min)
	add("MaxSize", sizes.Max)
	add("DesiredSize", sizes.Desired)
	return params
}

// DescribeUpdate is the EKS call.
type DescribeUpdate struct{ Cluster, Nodegroup, ID string }

func (r *DescribeUpdate) describe(s *Sim, c *Call) {
	s.describeNodegroupCall(c, "DescribeUpdate", r.Cluster, r.Nodegroup, false)
	// IAM's reference makes the cluster this action's required resource, and the nodegroup an optional one.
	c.Resources = append(c.Resources, Resource{ARN: clusterARN(r.Cluster)})
}

func (r *DescribeUpdate) run(s *Sim, _ *Call) (any, *Error) {
	if n := s.clusters.get(r.Cluster).get(r.Nodegroup); n != nil && n.updates[r.ID] != nil {
		return n.updates[r.ID].reply(), nil
	}
	return nil, notFound("No update found for ID: %s", r.ID)
}

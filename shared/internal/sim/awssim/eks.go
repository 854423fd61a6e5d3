package awssim

import (
	"net/url"
	"strings"
)

func (s *Sim) describeNodegroupCall(c *Call, operation, cluster, name string, write bool) {
	c.Service, c.Operation, c.Write, c.Cluster, c.Nodegroup = EKS, operation, write, cluster, name
	if n := s.clusters.get(cluster).get(name); n != nil {
		c.Resources = []Resource{{ARN: n.arn, Tags: n.live.tags}}
	} else {
		c.Resources = []Resource{{ARN: nodegroupARNPrefix + cluster + "/" + name + "/*"}}
	}
}

// ListClusters is the EKS call.
type ListClusters struct {
	MaxResults *int
	NextToken  string
}

func (*ListClusters) describe(_ *Sim, c *Call) { c.reads(EKS, "ListClusters", "*") }

func (r *ListClusters) run(s *Sim, c *Call) (any, *Error) {
	names, next, err := s.page(c, paging{r.NextToken, r.MaxResults, 100, 100}, s.clusters.keys, nil)
	return object{"clusters": names}.withToken("nextToken", next), err
}

// ListNodegroups is the EKS call.
type ListNodegroups struct {
	Cluster    string
	MaxResults *int
	NextToken  string
}

func (r *ListNodegroups) describe(_ *Sim, c *Call) {
	c.reads(EKS, "ListNodegroups", clusterARN(r.Cluster))
	c.Cluster = r.Cluster
}

func (r *ListNodegroups) run(s *Sim, c *Call) (any, *Error) {
	groups, err := s.findCluster(r.Cluster)
	if err != nil {
		return nil, err
	}
	names, next, err := s.page(c, paging{r.NextToken, r.MaxResults, 100, 100}, groups.keys, nil)
	return object{"nodegroups": names}.withToken("nextToken", next), err
}

// DescribeNodegroup is the EKS call.
type DescribeNodegroup struct{ Cluster, Nodegroup string }

func (r *DescribeNodegroup) describe(s *Sim, c *Call) {
	s.describeNodegroupCall(c, "DescribeNodegroup", r.Cluster, r.Nodegroup, false)
}

func (r *DescribeNodegroup) run(s *Sim, c *Call) (any, *Error) {
	n, err := s.findNodegroup(r.Cluster, r.Nodegroup)
	if err != nil && s.opts.Readings.MissingNodegroupDenied {
		return nil, AccessDenied(c)
	}
	if err != nil {
		return nil, err
	}
	return n.reply(c), nil
}

// DeleteNodegroup is the EKS call.
type DeleteNodegroup struct {
	Cluster   string `json:"name"`
	Nodegroup string `json:"nodegroupName"`
}

func (r *DeleteNodegroup) describe(s *Sim, c *Call) {
	s.describeNodegroupCall(c, "DeleteNodegroup", r.Cluster, r.Nodegroup, true)
}

func (r *DeleteNodegroup) run(s *Sim, c *Call) (any, *Error) {
	n, err := s.findNodegroup(r.Cluster, r.Nodegroup)
	if err != nil {
		return nil, err
	}
	if n.live.status != statusDeleting {
		s.startDeleting(n)
	}
	return n.reply(c), nil
}

// TagResource is the EKS call, for nodegroups.
type TagResource struct {
	ARN  string            `json:"-"`
	Tags map[string]string `json:"tags"`
}

func (r *TagResource) logged() object {
	return object{"resourceArn": url.QueryEscape(r.ARN), "tags": r.Tags}
}

func (r *TagResource) describe(s *Sim, c *Call) {
	s.describeRetagging(c, "TagResource", r.ARN, sortedKeys(r.Tags))
}

func (r *TagResource) run(s *Sim, c *Call) (any, *Error) { return s.retag(c, r.ARN, r.Tags, nil) }

// UntagResource is the EKS call, for nodegroups.
type UntagResource struct {
	ARN     string
	TagKeys []string
}

func (r *UntagResource) logged() object {
	return object{"resourceArn": url.QueryEscape(r.ARN), "tagKeys": r.TagKeys}
}

func (r *UntagResource) describe(s *Sim, c *Call) {
	s.describeRetagging(c, "UntagResource", r.ARN, r.TagKeys)
}

func (r *UntagResource) run(s *Sim, c *Call) (any, *Error) { return s.retag(c, r.ARN, nil, r.TagKeys) }

func (s *Sim) describeRetagging(c *Call, operation, arn string, keys []string) {
	cluster, rest, _ := strings.Cut(strings.TrimPrefix(arn, nodegroupARNPrefix), "/")
	name, _, _ := strings.Cut(rest, "/")
	s.describeNodegroupCall(c, operation, cluster, name, true)
	c.Resources[0].ARN, c.TagKeys = arn, keys
}

func (s *Sim) retag(c *Call, arn string, set map[string]string, remove []string) (any, *Error) {
	if !strings.Contains(arn, ":nodegroup/") {
		return nil, unsupported("tags on %s, which is not a nodegroup", arn)
	}
	n := s.clusters.get(c.Cluster).get(c.Nodegroup)
	if n == nil || n.arn != arn {
		err := notFound("No resource found for %s", arn)
		err.Code = "NotFoundException"
		return nil, err
	}
	tags := edited(n.live.tags, set, remove)
	if err := c.checkTags(tags); err != nil {
		err.Code = "BadRequestException"
		return nil, err
	}
	n.change(s.now).tags = tags
	return object{}, nil
}

func (c *Call) checkTags(tags map[string]string) *Error {
	if len(tags) > maxTags {
		return c.invalid("A resource can have at most %d tags", maxTags)
	}
	for _, key := range sortedKeys(tags) {
		if err := c.checkTag(key, tags[key]); err != nil {
			return err
		}
	}
	return nil
}

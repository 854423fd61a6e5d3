package judge

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// Prefix is where intent is kept.
const Prefix = "/ngkeeper/intent"

// invocation is what one run of a function has been told, and what it has done.
type invocation struct {
	function             string
	disturbed, lostTable bool
	began                time.Time
	// stores counts its writes of a nodegroup's record.
	stores int
	// working says that it has called EKS, Auto Scaling or Parameter Store, and not freed its function's lease since.
	working bool
	// listings are by path, groups by "cluster/name" and sizes by Auto Scaling group. Each holds the latest read.
	listings map[string]*listing
	groups   map[string]*sighting
	sizes    map[string]*reading
	// nodegroups holds the names in the listing of nodegroups that is under way.
	nodegroups []string
	// listedASGs says that a listing of Auto Scaling groups reached its last page.
	listedASGs bool
	// remembered is what had been acted on, by nodegroup, when the invocation last loaded its memory.
	remembered map[string]map[string]*model.Version
	// writing is the view behind the write that is on its way.
	writing *view
	// asked holds "function cluster/name" for each repair that a sweep asked for.
	asked []string
}

type listing struct {
	versions []*model.Version
	whole    bool
	ended    time.Time
}

// sighting is an answer to DescribeNodegroup.
type sighting struct {
	Cluster      string `json:"clusterName"`
	Name         string `json:"nodegroupName"`
	ARN          string `json:"nodegroupArn"`
	Status       string
	Labels       map[string]string
	Copy         awssim.Sizes `json:"scalingConfig"`
	CreatedAt    float64
	UpdateConfig struct{ MaxUnavailable int }
	Resources    struct{ AutoScalingGroups []struct{ Name string } }

	upgrading, written bool
	// A self-managed group's sighting is made from its Auto Scaling group.
	selfManaged, optedOut, refreshRead bool
}

// leastMax is the lowest max that AWS allows the group.
func (s *sighting) leastMax() int {
	if s.selfManaged {
		return 0
	}
	return 1
}

func (s *sighting) settled() bool { return s.Status == "ACTIVE" || s.Status == "DEGRADED" }
func (s *sighting) alive() bool {
	return s.settled() || s.Status == "CREATING" || s.Status == "UPDATING"
}

func decode[T any](data []byte) (value T) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err) // The simulator, or a call that it accepted, wrote this.
	}
	return value
}

// catchUp takes in the calls that have ended.
func (j *Judge) catchUp() {
	for _, c := range j.sim.CallsSince(j.logged) {
		j.logged++
		inv := c.Context().Value(invocationKey{}).(*invocation)
		answered := c.Done && !c.Disconnected && c.ErrorCode == ""
		inv.disturbed = inv.disturbed || !answered
		switch in := c.Input.(type) {
		case *awssim.GetItem:
			if c.PartitionKey == "apply#groups" {
				inv.remembered = map[string]map[string]*model.Version{}
				for arn, r := range j.records {
					inv.remembered[arn] = maps.Clone(r.known.actedOn)
				}
			}
		case *awssim.GetParametersByPath:
			j.noteListing(inv, in, &c, answered)
		case *awssim.DescribeNodegroup:
			j.noteNodegroup(inv, &c, answered)
		case *awssim.DescribeInstanceRefreshes:
			if answered {
				inv.noteRefreshes(in.ASG, &c)
			}
		case *awssim.ListNodegroups:
			inv.noteNodegroups(in, &c, answered)
		case *awssim.DescribeAutoScalingGroups:
			j.noteSizes(inv, in, &c, answered)
		case *awssim.DescribeUpdate:
			if r := j.record(c.Resources[0].ARN); !answered {
				r.unread, r.interrupted = true, c.Time
			} else if decode[struct{ Update struct{ Status string } }](c.Response).Update.Status == "Failed" {
				r.updateFailed(c.Time)
			}
		case *awssim.PutItem:
			if strings.HasSuffix(c.PartitionKey, "#groups") {
				inv.stores++
			}
		case *awssim.DeleteItem:
			inv.working = inv.working && in.Key.Text("sk") != "rounds"
		case *awssim.PutEvents:
			j.noteEvents(inv, in, &c)
		}
		if WritesGroup(&c) && inv.writing != nil {
			j.noteWrite(inv, &c)
		}
	}
}

func (j *Judge) noteListing(inv *invocation, in *awssim.GetParametersByPath, c *awssim.Call, answered bool) {
	if in.NextToken == "" {
		inv.listings[in.Path] = &listing{}
	}
	if !answered {
		return
	}
	page := decode[struct {
		Parameters []struct{ LastModifiedDate float64 }
		NextToken  string
	}](c.Response)
	l := inv.listings[in.Path]
	for _, p := range page.Parameters {
		l.versions = append(l.versions, j.library.SavedAt(int64(math.Round(p.LastModifiedDate*1000))))
	}
	l.whole, l.ended = page.NextToken == "", c.Time
}

func (j *Judge) noteNodegroup(inv *invocation, c *awssim.Call, answered bool) {
	key := c.Cluster + "/" + c.Nodegroup
	if c.Cluster == Home && slices.Contains(j.Plain, c.Nodegroup) {
		return
	}
	inv.groups[key] = nil
	if answered {
		seen := decode[struct{ Nodegroup *sighting }](c.Response).Nodegroup
		if seen.Status == "UPDATING" {
			group, _ := j.sim.Group(c.Cluster, c.Nodegroup)
			seen.upgrading = group.Upgrading
		}
		inv.groups[key] = seen
	} else if c.ErrorCode == "ResourceNotFoundException" && !c.Disconnected {
		inv.groups[key] = &sighting{}
	}
}

// noteNodegroups takes a nodegroup that could not be described for gone, if a whole listing lacks it.
func (inv *invocation) noteNodegroups(in *awssim.ListNodegroups, c *awssim.Call, answered bool) {
	if !answered {
		return
	}
	if in.NextToken == "" {
		inv.nodegroups = nil
	}
	page := decode[struct {
		Nodegroups []string
		NextToken  string
	}](c.Response)
	inv.nodegroups = append(inv.nodegroups, page.Nodegroups...)
	for key, seen := range inv.groups {
		if name, within := strings.CutPrefix(key, in.Cluster+"/"); within && seen == nil && page.NextToken == "" && !slices.Contains(inv.nodegroups, name) {
			inv.groups[key] = &sighting{}
		}
	}
}

func (j *Judge) noteSizes(inv *invocation, in *awssim.DescribeAutoScalingGroups, c *awssim.Call, answered bool) {
	if !answered {
		return
	}
	if len(in.Names) == 0 {
		inv.listedASGs = !strings.Contains(string(c.Response), "<NextToken>")
	}
	for name, sizes := range c.SizesRead {
		inv.sizes[name] = &reading{Sizes: sizes, asg: name, answer: c.Response, at: c.Time}
		if slices.Contains(j.Plain, name) {
			j.sightPlain(inv, inv.sizes[name])
		}
	}
	for _, name := range in.Names {
		if seen := inv.describedWith(name); seen != nil && inv.function != "drift" {
			if v := j.view(inv, seen); v != nil && v.read.at.Equal(c.Time) {
				v.mayHaveLearnt(inv.function)
			}
		}
	}
}

// describedWith gives the nodegroup whose last description named the Auto Scaling group, or nil.
func (inv *invocation) describedWith(asg string) *sighting {
	for _, seen := range inv.groups {
		if seen != nil && seen.asg() == asg {
			return seen
		}
	}
	return nil
}

func (j *Judge) noteEvents(inv *invocation, in *awssim.PutEvents, c *awssim.Call) {
	for i, entry := range in.Entries {
		detail := decode[struct {
			ID, Function, Cluster, Nodegroup, Reason string
			Nodegroups                               []struct{ Cluster, Nodegroup string }
		}]([]byte(entry.Detail))
		for _, g := range detail.Nodegroups {
			inv.asked = append(inv.asked, detail.Function+" "+g.Cluster+"/"+g.Nodegroup)
		}
		seen, described := inv.groups[detail.Cluster+"/"+detail.Nodegroup]
		_, whole := inv.listed(detail.Cluster)
		switch {
		case entry.DetailType == "Drift Detected" && c.Done:
			if decode[struct{ Entries []struct{ ErrorCode string } }](c.Response).Entries[i].ErrorCode == "" {
				j.announced[detail.ID] = true
			}
		case entry.DetailType == "Drift Resolved" && (!whole || !inv.listedASGs || (described && seen == nil)):
			j.find(broke(Unread, "%s of %s/%s was closed after a read that failed", detail.Reason, detail.Cluster, detail.Nodegroup))
		}
	}
}

func (j *Judge) noteWrite(inv *invocation, c *awssim.Call) {
	v := inv.writing
	if v.read.overtaken && !inv.lostTable {
		j.find(broke(OldRead, "%s/%s: another %s wrote to it between this one's read and its write", v.Cluster, v.Name, inv.function))
	}
	for _, other := range j.running {
		if read := other.sizes[v.asg()]; other != inv && other.function == inv.function && read != nil {
			read.overtaken = true
		}
	}
	v.written = true
	if !inv.lostTable {
		v.hasLearnt(inv.function)
	}
	if v.repairs[fieldWritten(c)]++; !c.Done && c.ErrorCode != "" {
		v.refused[fieldWritten(c)] = c.Time
	}
	if setsSizes(c) {
		if inv.lostTable && !j.hasAwakeTag(v.asg()) {
			v.spoiltTag = &awssim.Sizes{} // With the lease gone, another invocation may have removed a spoilt tag meanwhile.
		}
		if v.noteResize(c, inv.lostTable); c.Done {
			j.landing = append(j.landing, v)
		}
	}
	switch in := c.Input.(type) {
	case *awssim.CreateOrUpdateTags:
		if only(AwakeTag, in.Tags) {
			v.noteAwakeTag(in.Tags[0], c.Done)
		}
	case *awssim.ResumeProcesses:
		v.noteUndone(c, func(d declaration) bool { return d.field == model.Processes && slices.Contains(in.Processes, d.value) })
	case *awssim.DeleteTags:
		v.noteUndone(c, func(d declaration) bool {
			return slices.ContainsFunc(in.Tags, func(tag awssim.TagChange) bool { return model.Tag(tag.Key) == d.field })
		})
		if only(AwakeTag, in.Tags) && c.Done && !inv.lostTable {
			v.gaveAllBack()
		}
	}
}

// fieldWritten is the top-level field that a write to a nodegroup is for.
func fieldWritten(c *awssim.Call) string {
	switch {
	case setsSizes(c):
		return top(model.Desired)
	case writesOwnTag(c):
		return top(model.Sleeping)
	case strings.HasSuffix(c.Operation, "Tags"):
		return top(model.Tag(""))
	case strings.HasSuffix(c.Operation, "Processes"):
		return top(model.Processes)
	}
	return top(model.Base)
}

// listed gives the documents that the invocation last listed for a cluster, and whether it read them to the end.
func (inv *invocation) listed(cluster string) (versions []*model.Version, whole bool) {
	paths := []string{Prefix + "/" + cluster, Prefix + "/_all"}
	if all := inv.listings[Prefix]; all != nil && all.whole {
		paths = []string{Prefix}
	} else if cluster == "" { // A sweep that lists the clusters apart has the fleet once it has each.
		paths = append(slices.DeleteFunc(slices.Collect(maps.Keys(inv.listings)), func(path string) bool { return path == Prefix }), paths[1])
	}
	for _, path := range paths {
		l := inv.listings[path]
		if l == nil || !l.whole {
			return nil, false
		}
		versions = append(versions, l.versions...)
	}
	return versions, true
}

// credit counts on an invocation that nothing disturbed to have stored what it read, or to have asked for that.
func (j *Judge) credit(inv *invocation) {
	for _, key := range slices.Sorted(maps.Keys(inv.groups)) {
		v := j.view(inv, inv.groups[key])
		if v == nil || !v.alive() || j.stack.ReportOnly {
			continue
		}
		for _, function := range []string{"apply", "enforce"} {
			// A sweep cannot know what an invocation that is still running will store.
			running := slices.ContainsFunc(j.running, func(other *invocation) bool { return other.function == function })
			if function == inv.function || (inv.function == "drift" && !running && !slices.Contains(inv.asked, function+" "+key)) {
				v.hasLearnt(function)
				j.find(v.hasFinished(function, j.sim))
			}
		}
	}
}

// doubt takes in an invocation that met a fault. It may have stored a write as pending, and never learnt its outcome.
func (j *Judge) doubt(inv *invocation) {
	for _, seen := range inv.groups {
		if seen == nil || inv.stores == 0 || inv.function == "drift" {
			continue
		}
		r := j.record(seen.ARN)
		if inv.function == "enforce" {
			if r.interrupted = j.sim.Now(); seen.settled() {
				if v := j.view(inv, seen); v != nil && v.enforcedAway(v.now) {
					v.mayHaveSet()
				}
			}
		}
		for _, field := range append(slices.Clip(rankedFields[inv.function]), model.Tag("")) {
			r.repairs[top(field)]++
		}
	}
}

package stack

// These are the grants of the option InstanceTags. docs/permissions.md gives the reasons to a reviewer.

func (b *builder) addInstanceTagsPolicy() {
	o, create, instances := b.options, []string{"ec2:CreateTags"}, []string{arn("ec2", "instance/*")}
	unreserved := func(null map[string][]string) conditions {
		return conditions{"Null": null, "ForAllValues:StringNotEqualsIgnoreCase": reservedTags}
	}
	b.addOptionPolicy("InstanceTags", o.switchedOn("TagsInstances", "InstanceTags", o.enforcing), []string{apply},
		grant{
			sid: "UseTaggingAPI", actions: []string{"tag:TagResources"}, resources: []string{"*"},
			wildcard: "It accepts no resource, and tags only what the role may tag through that resource's own service.",
		},
		grant{
			sid: "TagNodes", actions: create, resources: instances, wildcard: anyNodegroup,
			conditions: unreserved(present(hasCluster, hasNodegroup, "aws:TagKeys")),
		},
		grant{sid: "TagSelfManagedNodes", when: o.selfManaged, actions: create, resources: instances, conditions: unreserved(optedIn("aws:TagKeys"))},
	)
}

package stack

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
)

// There are two topics because chat drops free text, and JSON makes a poor e-mail.
func (b *builder) addTopics() {
	b.topic = b.addTopic("Topic", product, "Gets the notifications and alarms")
	b.chatTopic = b.addTopic("ChatTopic", physicalName("chat"), "Gets the same, for Amazon Q Developer in Slack or Teams")
	awssns.NewCfnSubscription(b.stack, new("EmailSubscription"), &awssns.CfnSubscriptionProps{
		TopicArn: b.topic.TopicArn(),
		Protocol: new("email"),
		Endpoint: b.options.email,
	}).CfnOptions().SetCondition(b.options.hasEmail)
}

// A topic is not encrypted: it would need a customer managed key, and it carries only names and sizes.
func (b *builder) addTopic(id, name, description string) awssns.Topic {
	topic := construct(b, id, awssns.NewTopic, &awssns.TopicProps{TopicName: &name, DisplayName: new(product), EnforceSSL: new(true)})
	// EventBridge's guide says that a topic policy cannot put a condition on it.
	topic.AddToResourcePolicy(allowService(eventBridge, "sns:Publish", topic.TopicArn(), nil))
	topic.AddToResourcePolicy(allowService("cloudwatch.amazonaws.com", "sns:Publish", topic.TopicArn(),
		sub(arn("cloudwatch", "alarm:"+physicalName("*")))))
	awscdk.NewCfnOutput(b.stack, new(id+"Arn"), &awscdk.CfnOutputProps{Value: topic.TopicArn(), Description: &description})
	return topic
}

// chatText lays out a Notification as a custom notification of Amazon Q Developer. The title holds nothing that a user wrote.
func chatText() *awsevents.CfnRule_InputTransformerProperty {
	return &awsevents.CfnRule_InputTransformerProperty{
		InputPathsMap: map[string]*string{
			"account": new("$.account"), "region": new("$.region"), "reason": new("$.detail.reason"), "since": new("$.detail.since"),
			"where": new("$.detail.chat.where"), "what": new("$.detail.chat.what"), "fix": new("$.detail.chat.fix"),
		},
		InputTemplate: new(`{"version":"1.0","source":"custom","content":{"textType":"client-markdown",` +
			`"title":"ngkeeper: <reason> in account <account>, <region>",` +
			`"description":"Where: <where>\n\nWhat: <what>\n\nSince: <since>\n\nTo do: <fix>"}}`),
	}
}

// emailText lays out a Notification. EventBridge makes several lines only from a template of quoted lines, and puts
// values into them unescaped, so the fields used here must hold no double quote, backslash or control character.
func emailText() *awsevents.CfnRule_InputTransformerProperty {
	lines := []string{
		"<subject>",
		"Where: <where>",
		"What:  <what>",
		"Since: <since>",
		"To do: <fix>",
		"From ngkeeper in account <account>, <region>.",
	}
	paths := map[string]*string{"account": new("$.account"), "region": new("$.region")}
	for _, field := range []string{"subject", "where", "what", "since", "fix"} {
		paths[field] = new("$.detail." + field)
	}
	return &awsevents.CfnRule_InputTransformerProperty{
		InputPathsMap: paths,
		InputTemplate: new(`"` + strings.Join(lines, "\"\n\"") + `"`),
	}
}

// Package store keeps ngkeeper's memory in one DynamoDB table. Each partition key starts with the one function that
// may write it. Every error is a *fleet.Error.
package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/aws/awsio"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	// format is the version of the records that this release writes, and the newest that it reads.
	format = 1
	// retention is how long history, and the records of what is gone, are kept.
	retention = 90 * 24 * time.Hour
)

// Clock gives the time, and tokens that are never the same twice.
type Clock interface {
	Now() time.Time
	Token() string
}

// Store is the table. It is safe for concurrent use.
type Store struct {
	aws   *awsio.Client
	clock Clock
	table string
	// writer is the function whose partitions are written, or "" for a reader.
	writer fleet.Function
}

// New returns the table as one function uses it. With no function it only reads, and a table that does not exist is empty.
func New(aws *awsio.Client, clock Clock, table string, writer fleet.Function) *Store {
	return &Store{aws: aws, clock: clock, table: table, writer: writer}
}

// Record is a stored value. The zero Record is one that is not stored.
type Record[T any] struct {
	Value T
	// Err says why the stored value cannot be used. Such a record is never overwritten.
	Err error
	// revision changes with every write, which succeeds only on top of the revision that was read.
	revision string
}

type item = map[string]types.AttributeValue

type address struct{ pk, sk string }

func partition(writer fleet.Function, kind string) string { return string(writer) + "#" + kind }

func (a address) key() item { return item{"pk": text(a.pk), "sk": text(a.sk)} }

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func textOf(value types.AttributeValue) string {
	switch v := value.(type) {
	case *types.AttributeValueMemberS:
		return v.Value
	case *types.AttributeValueMemberN:
		return v.Value
	}
	return ""
}

// encode makes a record's item. A zero expires keeps it for ever.
func encode[T any](at address, value T, revision string, expires time.Time) item {
	data, _ := json.Marshal(value) // Plain data always marshals.
	encoded := at.key()
	encoded["format"], encoded["revision"], encoded["data"] = number(format), text(revision), text(string(data))
	if !expires.IsZero() {
		encoded["expiresAt"] = number(expires.Unix())
	}
	return encoded
}

func decode[T any](stored item) (record Record[T]) {
	if len(stored) == 0 {
		return record
	}
	record.revision = textOf(stored["revision"])
	name := fmt.Sprintf("the record %s %s", textOf(stored["pk"]), textOf(stored["sk"]))
	version, err := strconv.Atoi(textOf(stored["format"]))
	if version > format {
		record.Err = &fleet.Error{Class: fleet.NewerFormat, Action: "dynamodb", Message: fmt.Sprintf("%s has format %d, and this release reads up to %d", name, version, format)}
		return record
	}
	if err == nil {
		err = json.Unmarshal([]byte(textOf(stored["data"])), &record.Value)
	}
	if err != nil {
		return Record[T]{Err: &fleet.Error{Class: fleet.Refused, Action: "dynamodb", Message: fmt.Sprintf("%s is damaged (%v). Restore or delete it", name, err), Cause: err}}
	}
	return record
}

func get[T any](ctx context.Context, s *Store, at address) (Record[T], error) {
	out, err := s.aws.DynamoDB.GetItem(ctx, &dynamodb.GetItemInput{TableName: &s.table, Key: at.key(), ConsistentRead: new(true)})
	if err != nil {
		return Record[T]{}, s.readError(err)
	}
	return decode[T](out.Item), nil
}

// query gives each record of a partition whose sort key has the prefix, in order.
func query[T any](ctx context.Context, s *Store, pk, prefix string, each func(sk string, record Record[T])) error {
	in := &dynamodb.QueryInput{
		TableName: &s.table, ConsistentRead: new(true),
		KeyConditionExpression: new("pk = :pk"), ExpressionAttributeValues: item{":pk": text(pk)},
	}
	if prefix != "" {
		*in.KeyConditionExpression += " AND begins_with(sk, :prefix)"
		in.ExpressionAttributeValues[":prefix"] = text(prefix)
	}
	for pages := dynamodb.NewQueryPaginator(s.aws.DynamoDB, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return s.readError(err)
		}
		for _, stored := range page.Items {
			each(textOf(stored["sk"]), decode[T](stored))
		}
	}
	return nil
}

func (s *Store) readError(err error) error {
	if s.writer == "" && fleet.Is(err, fleet.NotFound) {
		return nil
	}
	return fleet.AsError(err)
}

// replace stores value in place of record, and updates record. It is Busy if someone else has written since.
func replace[T any](ctx context.Context, s *Store, at address, record *Record[T], value T, expires time.Time) error {
	if record.Err != nil {
		return record.Err
	}
	revision := s.clock.Token()
	// The new revision passes too, so that a retry recognises its own success.
	condition, values := "attribute_not_exists(pk) OR revision = :new", item{":new": text(revision)}
	if record.revision != "" {
		condition, values[":old"] = "revision = :old OR revision = :new", text(record.revision)
	}
	if err := s.put(ctx, encode(at, value, revision, expires), condition, values); err != nil {
		return err
	}
	*record = Record[T]{Value: value, revision: revision}
	return nil
}

// put stores an item, if the condition holds or is "".
func (s *Store) put(ctx context.Context, stored item, condition string, values item) error {
	in := &dynamodb.PutItemInput{TableName: &s.table, Item: stored, ExpressionAttributeValues: values}
	if condition != "" {
		in.ConditionExpression = &condition
	}
	if _, err := s.aws.DynamoDB.PutItem(ctx, in); err != nil {
		return fleet.AsError(err)
	}
	return nil
}

// remove deletes an item, unless it no longer has that revision.
func (s *Store) remove(ctx context.Context, at address, revision string) error {
	_, err := s.aws.DynamoDB.DeleteItem(ctx, &dynamodb.DeleteItemInput{
		TableName: &s.table, Key: at.key(),
		// An item that is gone passes too, so that a retry recognises its own success.
		ConditionExpression: new("attribute_not_exists(pk) OR revision = :own"), ExpressionAttributeValues: item{":own": text(revision)},
	})
	if err == nil || conditionFailed(err) {
		return nil
	}
	return fleet.AsError(err)
}

// expiryIf is when a record expires if what it is about is gone, and otherwise zero.
func (s *Store) expiryIf(gone bool) time.Time {
	if gone {
		return s.clock.Now().Add(retention)
	}
	return time.Time{}
}

func conditionFailed(err error) bool {
	return err != nil && fleet.AsError(err).Code == "ConditionalCheckFailedException"
}

package awssim

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"
)

const (
	partitionKey    = "pk"
	sortKey         = "sk"
	ttlAttribute    = "expiresAt"
	maxPartitionKey = 2048
	maxSortKey      = 1024
	maxItemBytes    = 400 << 10
	maxPageBytes    = 1 << 20
	tableARNPrefix  = "arn:aws:dynamodb" + inAccount + "table/"
)

type storedItem struct {
	item    Item
	encoded json.RawMessage
	size    int
	swept   time.Time // when TTL removes it; zero for never
}

func (s *Sim) storedAt(pk, sk string) *storedItem {
	stored := s.partitions[pk].get(sk)
	if stored == nil || !stored.swept.IsZero() && s.now.After(stored.swept) {
		return nil
	}
	return stored
}

func (c *Call) onTable(operation, table, pk string, write bool) {
	c.reads(DynamoDB, operation, tableARNPrefix+table)
	c.PartitionKey, c.Write = pk, write
}

func (s *Sim) checkTable(name string) *Error {
	if s.stackRemoved || name != Table && name != tableARNPrefix+Table {
		return refusal("ResourceNotFoundException", "Requested resource not found")
	}
	return nil
}

// keyOf takes the key from a whole item, or from one that must hold nothing else.
func (c *Call) keyOf(item Item, whole bool) (pk, sk string, _ *Error) {
	pk, sk = valueOr(item[partitionKey].S, ""), valueOr(item[sortKey].S, "")
	switch {
	case pk == "" || sk == "" || !whole && len(item) != 2:
		return "", "", c.invalid("The provided key element does not match the schema: pk and sk are strings that are not empty")
	case len(pk) > maxPartitionKey || len(sk) > maxSortKey:
		return "", "", c.invalid("One or more parameter values were invalid: a key has exceeded its maximum size")
	}
	return pk, sk, nil
}

// GetItem is the DynamoDB call. Every read is consistent.
type GetItem struct {
	TableName      string
	Key            Item
	ConsistentRead bool
}

func (r *GetItem) describe(_ *Sim, c *Call) {
	c.onTable("GetItem", r.TableName, r.Key.Text(partitionKey), false)
}

func (r *GetItem) run(s *Sim, c *Call) (any, *Error) {
	pk, sk, err := c.keyOf(r.Key, false)
	if err = cmp.Or(s.checkTable(r.TableName), err); err != nil {
		return nil, err
	}
	if stored := s.storedAt(pk, sk); stored != nil {
		return slices.Concat([]byte(`{"Item":`), stored.encoded, []byte("}")), nil
	}
	return []byte("{}"), nil
}

// Condition is what PutItem and DeleteItem share.
type Condition struct {
	ConditionExpression *string
	Placeholders
	ReturnValues, ReturnValuesOnConditionCheckFailure string
}

// check tests the condition against the stored item, if there is one, and returns the reply to a write that passes.
func (w *Condition) check(stored *storedItem) (any, *Error) {
	e := newExpression("ConditionExpression", valueOr(w.ConditionExpression, ""), w.Placeholders)
	if stored != nil {
		e.item = stored.item
	}
	holds := w.ConditionExpression == nil || e.or()
	if err := e.finish(); err != nil {
		return nil, err
	}
	if !holds {
		err := refusal("ConditionalCheckFailedException", "The conditional request failed")
		if w.ReturnValuesOnConditionCheckFailure == "ALL_OLD" {
			err.item = e.item
		}
		return nil, err
	}
	if stored != nil && w.ReturnValues == "ALL_OLD" {
		return object{"Attributes": stored.encoded}, nil
	}
	return []byte("{}"), nil
}

// PutItem is the DynamoDB call.
type PutItem struct {
	TableName string
	Item      Item
	Condition
}

func (r *PutItem) describe(_ *Sim, c *Call) {
	c.onTable("PutItem", r.TableName, r.Item.Text(partitionKey), true)
}

func (r *PutItem) run(s *Sim, c *Call) (any, *Error) {
	pk, sk, err := c.keyOf(r.Item, true)
	if err = cmp.Or(s.checkTable(r.TableName), err); err != nil {
		return nil, err
	}
	if !r.Item.valid() {
		return nil, c.invalid("One or more parameter values were invalid: an attribute needs a name and exactly one well-formed value")
	}
	stored := &storedItem{item: r.Item, size: r.Item.size()}
	if stored.size > maxItemBytes {
		return nil, c.invalid("Item size has exceeded the maximum allowed size")
	}
	reply, err := r.check(s.storedAt(pk, sk))
	if err != nil {
		return nil, err
	}
	// TTL ignores what is not a number of seconds, or is more than five years past.
	if seconds, err := strconv.ParseInt(valueOr(r.Item[ttlAttribute].N, ""), 10, 64); err == nil {
		if expires := time.Unix(seconds, 0); expires.After(s.now.AddDate(-5, 0, 0)) {
			stored.swept = expires.Add(ttlDelay)
		}
	}
	stored.encoded = mustJSON(r.Item)
	putNested(s.partitions, pk, sk, stored)
	return reply, nil
}

// DeleteItem is the DynamoDB call.
type DeleteItem struct {
	TableName string
	Key       Item
	Condition
}

func (r *DeleteItem) describe(_ *Sim, c *Call) {
	c.onTable("DeleteItem", r.TableName, r.Key.Text(partitionKey), true)
}

func (r *DeleteItem) run(s *Sim, c *Call) (any, *Error) {
	pk, sk, err := c.keyOf(r.Key, false)
	if err = cmp.Or(s.checkTable(r.TableName), err); err != nil {
		return nil, err
	}
	reply, err := r.check(s.storedAt(pk, sk))
	if err == nil {
		s.partitions[pk].remove(sk)
	}
	return reply, err
}

package awssim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Query is the DynamoDB call. Every read is consistent.
type Query struct {
	TableName, KeyConditionExpression string
	Placeholders
	ExclusiveStartKey Item
	ScanIndexForward  *bool
	Limit             *int
	ConsistentRead    bool
}

func (r *Query) keyCondition() (pk, prefix string, _ *Error) {
	var partition, start Attribute
	e := newExpression("KeyConditionExpression", r.KeyConditionExpression, r.Placeholders)
	e.keyTerms(&partition, &start)
	if pk = valueOr(partition.S, ""); pk == "" {
		e.invalid("Query condition missed key schema element", partitionKey)
	}
	return pk, valueOr(start.S, ""), e.finish()
}

func (r *Query) describe(_ *Sim, c *Call) {
	pk, _, _ := r.keyCondition() // run reports the error
	c.onTable("Query", r.TableName, pk, false)
}

// remaining returns the sort keys still to read, in reading order, and the key that they come after.
func (r *Query) remaining(s *Sim, c *Call, pk, prefix string) (keys []string, after string, _ *Error) {
	keys = s.partitions[pk].under(prefix)
	forward := valueOr(r.ScanIndexForward, true)
	// With no start key, an empty page needs one that lies before every real key.
	if after = prefix + "\x00"; !forward {
		after = prefix + string(utf8.MaxRune)
	}
	if r.ExclusiveStartKey != nil {
		startPK, startSK, err := c.keyOf(r.ExclusiveStartKey, false)
		if err != nil || startPK != pk || !strings.HasPrefix(startSK, prefix) {
			return nil, "", c.invalid("The provided starting key is outside query boundaries based on provided conditions")
		}
		after = startSK
		at, found := slices.BinarySearch(keys, after)
		switch {
		case !forward:
			keys = keys[:at]
		case found:
			keys = keys[at+1:]
		default:
			keys = keys[at:]
		}
	}
	if !forward {
		keys = slices.Clone(keys)
		slices.Reverse(keys)
	}
	return keys, after, nil
}

func (r *Query) run(s *Sim, c *Call) (any, *Error) {
	pk, prefix, err := r.keyCondition()
	if err = cmp.Or(s.checkTable(r.TableName), err); err != nil {
		return nil, err
	}
	limit := min(valueOr(r.Limit, math.MaxInt), cmp.Or(c.fault.ShortPage, math.MaxInt))
	if limit < 1 {
		return nil, c.invalid("Value at 'limit' failed to satisfy constraint: Member must have value greater than or equal to 1")
	}
	keys, last, err := r.remaining(s, c, pk, prefix)
	if err != nil {
		return nil, err
	}
	// Paging skips no item, and no key in range comes before the prefix itself.
	reply, count, size, stopped := []byte(`{"Items":[`), 0, 0, c.fault.EmptyPage && !slices.Contains(keys, prefix)
	for i := 0; i < len(keys) && !stopped; i++ {
		stored := s.storedAt(pk, keys[i])
		if stored == nil {
			continue
		}
		if count > 0 {
			reply = append(reply, ',')
		}
		reply, count, size, last = append(reply, stored.encoded...), count+1, size+stored.size, keys[i]
		// Like DynamoDB, it does not look ahead: a full page has a last key even if nothing follows.
		stopped = count == limit || size >= maxPageBytes
	}
	reply = fmt.Appendf(reply, `],"Count":%d,"ScannedCount":%d`, count, count)
	if stopped {
		reply = fmt.Appendf(reply, `,"LastEvaluatedKey":%s`, mustJSON(Item{partitionKey: S(pk), sortKey: S(last)}))
	}
	return append(reply, '}'), nil
}

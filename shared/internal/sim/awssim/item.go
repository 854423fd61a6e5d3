package awssim

import (
	"bytes"
	"math/big"
	"reflect"
	"strings"
)

// Item is a row of the table.
type Item map[string]Attribute

// Attribute is a DynamoDB value. Exactly one field is set.
type Attribute struct {
	S    *string     `json:",omitzero"`
	N    *string     `json:",omitzero"`
	B    []byte      `json:",omitzero"`
	BOOL *bool       `json:",omitzero"`
	NULL *bool       `json:",omitzero"`
	M    Item        `json:",omitzero"`
	L    []Attribute `json:",omitzero"`
}

// S is a string attribute.
func S(text string) Attribute { return Attribute{S: &text} }

// N is a number attribute.
func N(number string) Attribute { return Attribute{N: &number} }

// Text is the named string or number, or "".
func (item Item) Text(name string) string { return valueOr(item[name].S, valueOr(item[name].N, "")) }

// size is what the item counts for against DynamoDB's limits.
func (item Item) size() (size int) {
	for name, value := range item {
		size += len(name) + value.size()
	}
	return size
}

func (a Attribute) size() int {
	switch {
	case a.S != nil:
		return len(*a.S)
	case a.N != nil:
		return (len(strings.Trim(*a.N, "-0"))+1)/2 + 1
	case a.B != nil:
		return len(a.B)
	case a.M != nil:
		return 3 + len(a.M) + a.M.size()
	case a.L != nil:
		size := 3 + len(a.L)
		for _, element := range a.L {
			size += element.size()
		}
		return size
	}
	return 1
}

func (item Item) valid() bool {
	for name, value := range item {
		if name == "" || !value.valid() {
			return false
		}
	}
	return true
}

func (a Attribute) valid() bool {
	set := 0
	for _, is := range [...]bool{a.S != nil, a.N != nil, a.B != nil, a.BOOL != nil, a.NULL != nil, a.M != nil, a.L != nil} {
		if is {
			set++
		}
	}
	for _, element := range a.L {
		if !element.valid() {
			return false
		}
	}
	return set == 1 && a.M.valid() && (a.N == nil || a.number() != nil)
}

// number is nil for text that is not a decimal number. 192 bits tell apart any two of DynamoDB's 38 digits.
func (a Attribute) number() *big.Float {
	number, _, err := big.ParseFloat(*a.N, 10, 192, big.ToNearestEven)
	if err != nil || number.IsInf() {
		return nil
	}
	return number
}

// compare orders two strings, numbers or binaries. Other pairs have no order.
func (a Attribute) compare(b Attribute) (order int, ordered bool) {
	switch {
	case a.S != nil && b.S != nil:
		return strings.Compare(*a.S, *b.S), true
	case a.N != nil && b.N != nil:
		return a.number().Cmp(b.number()), true
	case a.B != nil && b.B != nil:
		return bytes.Compare(a.B, b.B), true
	}
	return 0, false
}

// equal is false when either is absent.
func (a Attribute) equal(b Attribute) bool {
	if order, ordered := a.compare(b); ordered {
		return order == 0
	}
	return (a.BOOL != nil || a.NULL != nil || a.M != nil || a.L != nil) && reflect.DeepEqual(a, b)
}

package awssim

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// reservedText holds DynamoDB's reserved words, in order.
//
//go:embed reserved.txt
var reservedText string

var reservedWords = sync.OnceValue(func() []string { return slices.Sorted(strings.FieldsSeq(reservedText)) })

// Placeholders holds the #names and :values of a request's expression.
type Placeholders struct {
	ExpressionAttributeNames  map[string]string
	ExpressionAttributeValues Item
}

// expression reads a DynamoDB expression and evaluates it on the way. It never short-circuits, so all of it is checked.
type expression struct {
	Placeholders
	field  string // the request field that it came from
	tokens []string
	used   []string
	item   Item
	err    *Error
}

func newExpression(field, text string, placeholders Placeholders) *expression {
	e := &expression{Placeholders: placeholders, field: field}
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		length := strings.IndexFunc(text, func(r rune) bool { return !strings.ContainsRune(alphanumerics+"_#:", r) })
		switch {
		case length < 0:
			length = len(text)
		case strings.HasPrefix(text, "<>") || strings.HasPrefix(text, "<=") || strings.HasPrefix(text, ">="):
			length = 2
		case length == 0:
			length = 1
		}
		e.tokens, text = append(e.tokens, text[:length]), text[length:]
	}
	return e
}

func (e *expression) fail(err *Error) {
	if e.err == nil {
		e.err, e.tokens = err, nil
	}
}

func (e *expression) invalid(reason, subject string) {
	e.fail(refusal("ValidationException", "Invalid %s: %s: %s", e.field, reason, subject))
}

func (e *expression) unexpected() {
	if len(e.tokens) == 0 {
		e.invalid("Syntax error; token", "<EOF>")
		return
	}
	e.fail(unsupported("this %s, at %q", e.field, strings.Join(e.tokens, " ")))
}

func (e *expression) accept(token string) bool {
	if len(e.tokens) == 0 || !strings.EqualFold(e.tokens[0], token) {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

// acceptCall takes a function's name and its opening parenthesis. Unlike keywords, the name is case-sensitive.
func (e *expression) acceptCall(function string) bool {
	if len(e.tokens) < 2 || e.tokens[0] != function || e.tokens[1] != "(" {
		return false
	}
	e.tokens = e.tokens[2:]
	return true
}

func (e *expression) expect(token string) {
	if !e.accept(token) {
		e.unexpected()
	}
}

func (e *expression) name() string {
	isCall := len(e.tokens) > 1 && e.tokens[1] == "("
	if len(e.tokens) == 0 || isCall || !strings.Contains(alphanumerics[:52]+"#", e.tokens[0][:1]) {
		e.unexpected()
		return ""
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	if token[0] != '#' {
		if _, reserved := slices.BinarySearch(reservedWords(), strings.ToUpper(token)); reserved {
			e.invalid("Attribute name is a reserved keyword; reserved keyword", token)
		}
		return token
	}
	name, defined := e.ExpressionAttributeNames[token]
	if !defined {
		e.invalid("An expression attribute name used in the document path is not defined; attribute name", token)
	}
	e.used = append(e.used, token)
	return name
}

// operand is a :value, or an attribute of the item.
func (e *expression) operand() Attribute {
	if len(e.tokens) == 0 || e.tokens[0][0] != ':' {
		return e.item[e.name()]
	}
	token := e.tokens[0]
	e.tokens, e.used = e.tokens[1:], append(e.used, token)
	value := e.ExpressionAttributeValues[token]
	if !value.valid() {
		e.invalid("An expression attribute value used in expression is not defined; attribute value", token)
		return Attribute{}
	}
	return value
}

func (e *expression) or() bool {
	result := e.and()
	for e.accept("OR") {
		result = e.and() || result
	}
	return result
}

func (e *expression) and() bool {
	result := e.term()
	for e.accept("AND") {
		result = e.term() && result
	}
	return result
}

func (e *expression) term() bool {
	var result bool
	switch {
	case e.accept("NOT"):
		return !e.term()
	case e.accept("("):
		result = e.or()
	case e.acceptCall("attribute_exists"):
		_, result = e.item[e.name()]
	case e.acceptCall("attribute_not_exists"):
		_, exists := e.item[e.name()]
		result = !exists
	default:
		return e.comparison()
	}
	e.expect(")")
	return result
}

func (e *expression) comparison() bool {
	left := e.operand()
	for _, operator := range [...]string{"=", "<>", "<", "<=", ">", ">="} {
		if !e.accept(operator) {
			continue
		}
		right := e.operand()
		if operator == "=" || operator == "<>" {
			return left.equal(right) == (operator == "=")
		}
		order, ordered := left.compare(right)
		return ordered && strings.Contains(operator, [...]string{"<", "=", ">"}[order+1])
	}
	e.unexpected()
	return false
}

// keyTerms reads a key condition: pk = :value, and perhaps begins_with(sk, :value), in either order.
func (e *expression) keyTerms(pk, prefix *Attribute) {
	for more := true; more; more = e.accept("AND") {
		switch {
		case e.accept("("):
			e.keyTerms(pk, prefix)
			e.expect(")")
		case e.acceptCall("begins_with"):
			if name := e.name(); name != sortKey {
				e.invalid("Query key condition not supported", name)
			}
			e.expect(",")
			if *prefix = e.operand(); valueOr(prefix.S, "") == "" {
				e.invalid("A key's value must be a string that is not empty; key", sortKey)
			}
			e.expect(")")
		default:
			if name := e.name(); name != partitionKey {
				e.fail(unsupported("a key condition on %q other than begins_with", name))
			}
			e.expect("=")
			*pk = e.operand()
		}
	}
}

// finish reports the first error, left-over text, or a placeholder that was given and not used.
func (e *expression) finish() *Error {
	if len(e.tokens) > 0 {
		e.unexpected()
	}
	e.fail(unusedPlaceholder("ExpressionAttributeNames", e.ExpressionAttributeNames, e.used))
	e.fail(unusedPlaceholder("ExpressionAttributeValues", e.ExpressionAttributeValues, e.used))
	return e.err
}

func unusedPlaceholder[V any](field string, given map[string]V, used []string) *Error {
	if given != nil && len(given) == 0 {
		return refusal("ValidationException", "%s must not be empty", field)
	}
	var unused []string
	for placeholder := range given {
		if !slices.Contains(used, placeholder) {
			unused = append(unused, placeholder)
		}
	}
	if unused == nil {
		return nil
	}
	slices.Sort(unused)
	return refusal("ValidationException", "Value provided in %s unused in expressions: keys: {%s}", field, strings.Join(unused, ", "))
}

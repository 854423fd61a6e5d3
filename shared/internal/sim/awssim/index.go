package awssim

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// index is a map that keeps its keys sorted, so that a page costs no more than its length. A nil index reads as empty.
type index[V any] struct {
	keys   []string
	values map[string]V
}

func (x *index[V]) get(key string) (value V) {
	if x == nil {
		return value
	}
	return x.values[key]
}

func (x *index[V]) put(key string, value V) {
	if x.values == nil {
		x.values = map[string]V{}
	}
	if _, exists := x.values[key]; !exists {
		at, _ := slices.BinarySearch(x.keys, key)
		x.keys = slices.Insert(x.keys, at, key)
	}
	x.values[key] = value
}

func (x *index[V]) remove(key string) {
	if x == nil {
		return
	}
	if at, found := slices.BinarySearch(x.keys, key); found {
		x.keys = slices.Delete(x.keys, at, at+1)
		delete(x.values, key)
	}
}

// under returns the keys that start with prefix, in order. They are valid until the next put or remove.
func (x *index[V]) under(prefix string) []string {
	if x == nil {
		return nil
	}
	first, _ := slices.BinarySearch(x.keys, prefix)
	end, _ := slices.BinarySearch(x.keys, prefix+"\xff") // no UTF-8 text holds this byte
	return x.keys[first:end]
}

// putNested puts a value in one of several indexes, which it makes if need be.
func putNested[V any](indexes map[string]*index[V], outer, key string, value V) {
	if indexes[outer] == nil {
		indexes[outer] = &index[V]{}
	}
	indexes[outer].put(key, value)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// paging is what a listing was asked for, and what it allows.
type paging struct {
	token           string
	size            *int
	standard, limit int
}

// page picks one page of the sorted keys that pass keep, which may be nil, and the token for the next.
func (s *Sim) page(c *Call, p paging, keys []string, keep func(string) bool) (picked []string, next string, _ *Error) {
	size := valueOr(p.size, p.standard)
	if size < 1 || size > p.limit {
		return nil, "", c.invalid("Page size %d failed to satisfy constraint: Member must be between 1 and %d", size, p.limit)
	}
	var from string
	if p.token != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(p.token)
		var ok bool
		if _, from, ok = strings.Cut(string(decoded), ":"); err != nil || !ok {
			return nil, "", c.badToken()
		}
	}
	tokenFor := func(key string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatUint(s.nextSerial(), 10) + ":" + key))
	}
	picked = []string{}
	if c.fault.EmptyPage {
		return picked, tokenFor(from), nil
	}
	if c.fault.ShortPage > 0 {
		size = min(size, c.fault.ShortPage)
	}
	first, _ := slices.BinarySearch(keys, from)
	for _, key := range keys[first:] {
		if keep != nil && !keep(key) {
			continue
		}
		if len(picked) == size {
			return picked, tokenFor(key), nil
		}
		picked = append(picked, key)
	}
	return picked, "", nil
}

func valueOr[V any](given *V, otherwise V) V {
	if given == nil {
		return otherwise
	}
	return *given
}

// edited returns a changed copy, since stale views and the call log may still hold the original.
func edited[V any](original, set map[string]V, remove []string) map[string]V {
	result := make(map[string]V, len(original)+len(set))
	maps.Copy(result, original)
	maps.Copy(result, set)
	for _, key := range remove {
		delete(result, key)
	}
	return result
}

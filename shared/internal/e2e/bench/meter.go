package main

import (
	"encoding/json"
	"errors"
	"sync"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// DynamoDB charges by these sizes, rounded up for each call. Every read of drift's is strongly consistent.
const (
	readUnitBytes  = 4096
	writeUnitBytes = 1024
)

// metered is what AWS charges for, apart from time.
type metered struct{ readUnits, writeUnits, tableBytes, logBytes int }

// meter collects drift's calls to the table. It decodes them only at the end, so as not to slow a sweep.
type meter struct {
	sim    *awssim.Sim
	remove func()

	mu    sync.Mutex
	calls []awssim.Call
}

func startMeter(sim *awssim.Sim) *meter {
	m := &meter{sim: sim}
	m.remove = sim.After(func(c *awssim.Call) awssim.Fault {
		if c.Service == awssim.DynamoDB && c.Caller == string(fleet.Drift) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.calls = append(m.calls, *c)
		}
		return awssim.Fault{}
	})
	return m
}

func (m *meter) stop(logBytes int) (used metered, err error) {
	m.remove()
	used.logBytes, used.tableBytes = logBytes, sizeOf(m.sim.Items()...)
	for _, c := range m.calls {
		var moved struct {
			Item  awssim.Item
			Items []awssim.Item
		}
		if c.Write {
			err = errors.Join(err, json.Unmarshal(c.Body, &moved))
			used.writeUnits += units(sizeOf(moved.Item), writeUnitBytes)
		} else {
			err = errors.Join(err, json.Unmarshal(c.Response, &moved))
			used.readUnits += units(sizeOf(moved.Item)+sizeOf(moved.Items...), readUnitBytes)
		}
	}
	return used, err
}

// sizeOf counts a number as its digits, which is slightly more than DynamoDB does.
func sizeOf(items ...awssim.Item) (bytes int) {
	for _, item := range items {
		for name := range item {
			bytes += len(name) + len(item.Text(name))
		}
	}
	return bytes
}

func units(bytes, unit int) int { return max(1, (bytes+unit-1)/unit) }

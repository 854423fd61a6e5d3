package cli

import (
	"sync"
	"time"
)

// quietFor is how long a read may take before silence looks like a hang.
const quietFor = 5 * time.Second

const (
	readingNodegroups = "Read %d of %d nodegroups, slowly enough to leave room for the autoscaler."
	readingParameters = "Read %d of the %d parameters that change."
)

// meter gives a function to call after each item of a long read. Now and then it prints format with the count and the total.
func (a *app) meter(format string) func(total int) {
	var mu sync.Mutex
	done, spoke := 0, a.Runtime.Now()
	return func(total int) {
		mu.Lock()
		defer mu.Unlock()
		if done++; done < total && a.Runtime.Now().Sub(spoke) >= quietFor {
			spoke = a.Runtime.Now()
			a.progress.Linef(format, done, total)
		}
	}
}

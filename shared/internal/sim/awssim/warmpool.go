package awssim

// WarmPool is a nodegroup's pool of stopped instances. It fills and empties at once.
type WarmPool struct {
	MinSize int
	// MaxGroupPreparedCapacity is nil for a pool that follows the group's max.
	MaxGroupPreparedCapacity *int
}

func (a *asg) warmPool() *WarmPool {
	if a.owner == nil {
		return nil
	}
	return a.owner.spec.WarmPool
}

func (p *WarmPool) size(sizes Sizes) int {
	if p == nil {
		return 0
	}
	return max(valueOr(p.MaxGroupPreparedCapacity, sizes.Max)-sizes.Desired, p.MinSize)
}

// config is the pool as DescribeNodegroup shows it.
func (p *WarmPool) config() object {
	if p == nil {
		return nil
	}
	config := object{"enabled": true, "minSize": p.MinSize, "poolState": "STOPPED", "reuseOnScaleIn": false}
	if p.MaxGroupPreparedCapacity != nil {
		config["maxGroupPreparedCapacity"] = *p.MaxGroupPreparedCapacity
	}
	return config
}

// write adds the pool to a group in the answer of DescribeAutoScalingGroups.
func (p *WarmPool) write(w *xmlWriter, sizes Sizes) {
	if p == nil {
		return
	}
	w.within("WarmPoolConfiguration", func() {
		if p.MaxGroupPreparedCapacity != nil {
			w.number("MaxGroupPreparedCapacity", *p.MaxGroupPreparedCapacity)
		}
		w.number("MinSize", p.MinSize)
		w.text("PoolState", "Stopped")
	})
	w.number("WarmPoolSize", p.size(sizes))
}

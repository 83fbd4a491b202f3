package host

import "sync"

// NewRun returns the machine with nothing remembered, so that Once reads afresh, and then only once.
func (m Machine) NewRun() Machine {
	m.memo = new(sync.Map)
	return m
}

// Once gives what read gives, and the same again for that key during the run. Outside a run it reads each time.
func Once[T any](m Machine, key any, read func() T) T {
	if m.memo == nil {
		return read()
	}
	once, isKnown := m.memo.Load(key)
	if !isKnown {
		once, _ = m.memo.LoadOrStore(key, sync.OnceValue(read))
	}
	return once.(func() T)()
}

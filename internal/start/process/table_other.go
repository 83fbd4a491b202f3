//go:build unix && !linux && !darwin

package process

// Without a table, only the process group is ended.
func processTable() []processEntry { return nil }

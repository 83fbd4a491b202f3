package advisory

// Hold keeps the store open until release, for a process that is about to give up the right to open it.
func (k *Known) Hold() (release func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.isEmpty || k.held != nil {
		return func() {}
	}
	// If it cannot be opened, the next look-up says why.
	k.held, _ = openFile(k.path)
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.held != nil {
			k.held.Close()
			k.held = nil
		}
	}
}

//go:build !linux

package state

// Fleeting reports whether the folder goes when its container does, which only Linux can tell.
func (Folder) Fleeting() bool { return false }

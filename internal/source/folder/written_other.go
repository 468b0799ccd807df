//go:build !linux

package folder

func beingWritten(string) bool { return false }

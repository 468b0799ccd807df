package state

import "golang.org/x/sys/unix"

// Fleeting reports whether the folder is in memory or in a container's own layer, and so goes when that does.
func (f Folder) Fleeting() bool {
	var fs unix.Statfs_t
	if unix.Statfs(string(f), &fs) != nil {
		return false
	}
	kind := uint32(fs.Type)
	return kind == unix.OVERLAYFS_SUPER_MAGIC || kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}

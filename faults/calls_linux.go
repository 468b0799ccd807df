package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// diskCalls are the system calls by which SQLite, the state folder and a watched folder change a disk.
var diskCalls = map[uint32]string{
	unix.SYS_PWRITE64: "write", unix.SYS_FTRUNCATE: "truncation", unix.SYS_FSYNC: "sync", unix.SYS_FDATASYNC: "sync",
	unix.SYS_UNLINKAT: "removal", unix.SYS_RENAMEAT: "renaming", unix.SYS_RENAMEAT2: "renaming",
}

// The structures of seccomp_unotify(2).
type (
	notice struct {
		id        uint64
		thread, _ uint32
		call, _   uint32
		_         uint64
		arguments [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// A thread that has a filter must end, and the main one cannot. This keeps other goroutines off it.
func init() { runtime.LockOSThread() }

// startWatched starts a process each of whose disk calls waits for allow, and fails with an I/O error if that says no.
func startWatched(cmd *exec.Cmd, allow func(call, file string) bool) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // for good: the child inherits this thread's filter
		listener, err := filterThread()
		if err != nil {
			started <- skip{fmt.Errorf("watching a process's disk calls takes seccomp's notifications, from Linux 5.8: %w", err)}
			return
		}
		go answer(listener, allow)
		started <- cmd.Start()
	}()
	return <-started
}

func filterThread() (listener uintptr, err error) {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for number := range diskCalls {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}

// answer returns when the process has ended.
func answer(listener uintptr, allow func(call, file string) bool) {
	defer unix.Close(int(listener))
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil && !errors.Is(err, unix.EINTR) || ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		var n notice
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
			continue // a signal has withdrawn it
		}
		file, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", n.thread, int32(n.arguments[0])))
		if err != nil { // the call takes a path
			file = "a file"
		}
		r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if !allow(diskCalls[n.call], file) {
			r = response{id: n.id, errno: -int32(unix.EIO)}
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r))) // it may have been killed meanwhile
	}
}

//go:build !linux

package main

import (
	"errors"
	"os/exec"
)

func startWatched(*exec.Cmd, func(call, file string) bool) error {
	return skip{errors.New("watching a process's disk calls takes Linux")}
}

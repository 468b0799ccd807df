package testproxy

import (
	"bufio"
	"encoding/binary"
	"io"
	"regexp"
	"strings"
)

// A Message is one message of a protocol, with its header.
type Message struct {
	Bytes   []byte
	Request bool // it is the client's
	Leads   bool // the message before it went the other way
	Greets  bool // it is part of connecting, where a fault only says that the server cannot be reached
	Commits bool // it asks for a COMMIT, or answers one
}

// A protocol reads the n-th message that one end of a connection sends. It need not say which replies greet.
type protocol func(from *bufio.Reader, request bool, n int) (Message, error)

var protocols = map[string]protocol{"postgres": readPostgres, "mysql": readMySQL, "": readAny}

var commitStatement = regexp.MustCompile(`(?i)(^|[;\x00])\s*commit\s*(;|\x00|$)`)

func readPostgres(from *bufio.Reader, request bool, n int) (Message, error) {
	if request && n == 0 { // the one message without a type
		bytes, err := readSized(from, 4, func(head []byte) uint32 { return binary.BigEndian.Uint32(head) - 4 })
		return Message{Bytes: bytes, Greets: true}, err
	}
	bytes, err := readSized(from, 5, func(head []byte) uint32 { return binary.BigEndian.Uint32(head[1:]) - 4 })
	if err != nil {
		return Message{}, err
	}
	const password = 'p'
	kinds := map[bool]string{true: "QP", false: "C"}[request]
	return Message{Bytes: bytes, Greets: bytes[0] == password, Commits: strings.IndexByte(kinds, bytes[0]) >= 0 && commitStatement.Match(bytes[5:])}, nil
}

// readMySQL cannot tell what a reply answers; the link does that.
func readMySQL(from *bufio.Reader, request bool, _ int) (Message, error) {
	const query = "\x00\x03" // the packet's number, and its command
	bytes, err := readSized(from, 4, func(head []byte) uint32 { return binary.LittleEndian.Uint32(head) & 0xffffff })
	if err != nil || !request {
		return Message{Bytes: bytes}, err
	}
	sql, isQuery := strings.CutPrefix(string(bytes[3:]), query)
	return Message{Bytes: bytes, Greets: !isQuery || strings.HasPrefix(sql, "SET NAMES"), Commits: isQuery && commitStatement.MatchString(sql)}, nil
}

// readAny takes whatever has come for a message.
func readAny(from *bufio.Reader, _ bool, _ int) (Message, error) {
	if _, err := from.Peek(1); err != nil {
		return Message{}, err
	}
	bytes := make([]byte, from.Buffered())
	_, err := io.ReadFull(from, bytes)
	return Message{Bytes: bytes}, err
}

func readSized(from io.Reader, headBytes int, bodyBytes func(head []byte) uint32) ([]byte, error) {
	head := make([]byte, headBytes)
	if _, err := io.ReadFull(from, head); err != nil {
		return nil, err
	}
	body := make([]byte, bodyBytes(head))
	_, err := io.ReadFull(from, body)
	return append(head, body...), err
}

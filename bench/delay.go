package main

import (
	"net"
	"net/url"
	"time"
)

// delayed returns the URL of a proxy on loopback that adds to each round trip to a database, and limits nothing else.
func delayed(database string, delay time.Duration) (proxy string, stop func() error, err error) {
	u, err := url.Parse(database)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	go func(address string) {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", address)
			if err != nil {
				_ = near.Close() // which tells the client
				continue
			}
			go relay(near, far, delay/2)
			go relay(far, near, delay/2)
		}
	}(u.Host)
	u.Host = listener.Addr().String()
	return u.String(), listener.Close, nil
}

func relay(from, to net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan packet, 1024)
	go func() {
		defer to.Close()
		for p := range underWay {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the other direction sees a failure
		}
	}()
	defer close(underWay)
	for buffer := make([]byte, 256<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		underWay <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
	}
}

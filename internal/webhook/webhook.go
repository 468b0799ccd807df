// Package webhook checks the signatures by which webhook senders prove who they are.
package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Scheme is a way of signing.
type Scheme string

// The schemes.
const (
	Standard Scheme = "standard" // Standard Webhooks
	GitHub   Scheme = "github"
	Stripe   Scheme = "stripe"
)

// Schemes lists the schemes.
var Schemes = []Scheme{Standard, GitHub, Stripe}

var signatureHeaders = map[Scheme]string{Standard: "Webhook-Signature", GitHub: "X-Hub-Signature-256", Stripe: "Stripe-Signature"}

// tolerance is how old a signed time may be, which limits replays.
const tolerance = 5 * time.Minute

// Verifier checks one sender's requests.
type Verifier struct {
	Scheme Scheme
	keys   [][]byte
}

// New makes a verifier that accepts any of the secrets.
func New(scheme Scheme, secrets []string) (*Verifier, error) {
	if scheme == "" || len(secrets) == 0 || slices.Contains(secrets, "") {
		return nil, errors.New("give a scheme and a secret that is not empty")
	}
	v := &Verifier{Scheme: scheme}
	for _, secret := range secrets {
		key := []byte(secret)
		if scheme == Standard {
			var err error
			if key, err = base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_")); err != nil || len(key) == 0 {
				return nil, errors.New("a standard secret is whsec_ and then base64")
			}
		}
		v.keys = append(v.keys, key)
	}
	return v, nil
}

// Signed reports whether a request has a signature of the verifier's scheme.
func (v *Verifier) Signed(h http.Header) bool { return h.Get(signatureHeaders[v.Scheme]) != "" }

// The reasons for refusing a request.
var (
	ErrSignature = errors.New("the signature does not match; check the webhook's secret")
	ErrStale     = errors.New("the signed time is more than five minutes off; check the clocks")
)

// Verify checks a request, and returns its delivery id, if it has one.
func (v *Verifier) Verify(h http.Header, body []byte, now time.Time) (id string, err error) {
	var prefix, stamp string
	var signatures []string
	header, spell := h.Get(signatureHeaders[v.Scheme]), hex.EncodeToString
	switch v.Scheme {
	case Standard:
		id, stamp, spell = h.Get("Webhook-Id"), h.Get("Webhook-Timestamp"), base64.StdEncoding.EncodeToString
		prefix, signatures = id+"."+stamp+".", after("v1,", strings.Fields(header))
	case GitHub:
		id, signatures = h.Get("X-Github-Delivery"), after("sha256=", []string{header})
	case Stripe:
		parts := strings.Split(header, ",")
		stamp = strings.Join(after("t=", parts), ",")
		prefix, signatures = stamp+".", after("v1=", parts)
	}

	matches := func(key []byte) bool {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(prefix))
		mac.Write(body)
		want := []byte(spell(mac.Sum(nil)))
		return slices.ContainsFunc(signatures, func(signature string) bool { return hmac.Equal([]byte(signature), want) })
	}
	if !slices.ContainsFunc(v.keys, matches) {
		return "", ErrSignature
	}
	if seconds, _ := strconv.ParseInt(stamp, 10, 64); v.Scheme != GitHub && now.Sub(time.Unix(seconds, 0)).Abs() > tolerance {
		return "", ErrStale
	}
	if v.Scheme == Stripe {
		var event struct{ ID string }
		_ = json.Unmarshal(body, &event) // what is not an event has no id
		id = event.ID
	}
	return id, nil
}

// after returns the rest of each part that starts with a label.
func after(label string, parts []string) (rests []string) {
	for _, part := range parts {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(part), label); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

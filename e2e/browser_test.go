package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A browser is a headless Chromium, driven through WebDriver: a few JSON calls, which need no library to compile.
type browser struct {
	t       *testing.T
	session string // its URL
}

// WebDriver's codes for keys.
const tab, enter, escape, down = "\ue004", "\ue007", "\ue00c", "\ue015"

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	if _, err := exec.LookPath("chromedriver"); err != nil && os.Getenv("ROWDOCK_TEST_REQUIRE") != "1" {
		t.Skip(err)
	}
	var said output
	driver := exec.Command("chromedriver", "--port=0")
	driver.Stdout, driver.WaitDelay = &said, time.Second
	must(t, driver.Start())
	t.Cleanup(func() {
		must(t, driver.Process.Kill())
		_ = driver.Wait() // it was killed
	})
	var port []string
	await(t, "chromedriver", func() bool {
		port = regexp.MustCompile(`successfully on port (\d+)`).FindStringSubmatch(said.String())
		return port != nil
	})

	args := []string{
		"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking", "--disable-component-update",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1200,900",
	}
	if os.Geteuid() == 0 { // it does not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	b := &browser{t, "http://127.0.0.1:" + port[1] + "/session"}
	var started struct{ SessionID string }
	must(t, b.call("POST", "", object{"capabilities": object{"alwaysMatch": object{
		"goog:chromeOptions": object{"args": args}, "goog:loggingPrefs": object{"browser": "ALL"},
	}}}, &started))
	b.session += "/" + started.SessionID
	t.Cleanup(func() { must(t, b.call("DELETE", "", object{}, nil)) })
	return b
}

func (b *browser) call(method, path string, body object, value any) error {
	text, err := json.Marshal(body)
	must(b.t, err)
	request, err := http.NewRequest(method, b.session+path, bytes.NewReader(text))
	must(b.t, err)
	response, err := http.DefaultClient.Do(request)
	must(b.t, err)
	defer response.Body.Close()
	var answer struct{ Value json.RawMessage }
	must(b.t, json.NewDecoder(response.Body).Decode(&answer))
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %.300s", path, answer.Value)
	} else if value == nil {
		return nil
	}
	return json.Unmarshal(answer.Value, value)
}

func (b *browser) post(path string, body object) {
	b.t.Helper()
	must(b.t, b.call("POST", path, body, nil))
}

// eval returns a JavaScript expression's value as text.
func (b *browser) eval(expression string, args ...any) (text string) {
	b.t.Helper()
	must(b.t, b.call("POST", "/execute/sync", object{"script": "return String(" + expression + ")", "args": append([]any{}, args...)}, &text))
	return text
}

// until repeats a step while the page catches up.
func (b *browser) until(step func() error) {
	b.t.Helper()
	deadline := time.Now().Add(patience / 2) // so that the page is shown while its server still runs
	for err := step(); err != nil; err = step() {
		if time.Now().After(deadline) {
			b.t.Fatalf("%v\nthe page shows:\n%s", err, b.eval("document.body.innerText"))
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// act does something to the element at an XPath, once a user could.
func (b *browser) act(xpath, action string, body object) {
	b.t.Helper()
	b.until(func() error {
		var element map[string]string
		if err := b.call("POST", "/element", object{"using": "xpath", "value": xpath}, &element); err != nil {
			return err
		}
		return b.call("POST", "/element/"+element["element-6066-11e4-a52e-4f735466cecf"]+"/"+action, body, nil)
	})
}

// click clicks the last link, button or choice whose name starts with the text. The last is in the topmost dialog.
func (b *browser) click(name string) {
	b.t.Helper()
	b.act(fmt.Sprintf(`((//a|//button|//label)[starts-with(., '%s') or starts-with(@aria-label, '%[1]s')])[last()]`, name), "click", object{})
}

func control(label string) string {
	return fmt.Sprintf(`//label[contains(., '%s')]/*[self::input or self::textarea]`, label)
}

func (b *browser) fill(label, text string) {
	b.t.Helper()
	b.act(control(label), "clear", object{})
	b.act(control(label), "value", object{"text": text})
}

// press sends keys to whatever has the focus.
func (b *browser) press(keys string) {
	b.t.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	b.post("/actions", object{"actions": []object{{"type": "key", "id": "keys", "actions": actions}}})
}

// sees waits until the first element of a CSS selector shows the phrases, whatever its line breaks.
func (b *browser) sees(selector string, phrases ...string) {
	b.t.Helper()
	b.until(func() error {
		shown := b.eval(`(e => e?.checkVisibility() ? e.innerText : "")(document.querySelector(arguments[0]))`, selector)
		for _, phrase := range phrases {
			if !strings.Contains(strings.Join(strings.Fields(shown), " "), phrase) {
				return fmt.Errorf("%s does not show %q", selector, phrase)
			}
		}
		return nil
	})
}

// holds waits until a JavaScript expression is true.
func (b *browser) holds(expression string) {
	b.t.Helper()
	b.until(func() error { return differ(expression, []string{b.eval(expression)}, []string{"true"}) })
}

// emulate makes one of the DevTools protocol's Emulation calls.
func (b *browser) emulate(command string, params object) {
	b.t.Helper()
	b.post("/goog/cdp/execute", object{"cmd": "Emulation." + command, "params": params})
}

// wantNoFaults fails on a script's error or a breach of the content security policy. A refused request is neither.
func (b *browser) wantNoFaults() {
	b.t.Helper()
	var entries []struct{ Level, Source, Message string }
	must(b.t, b.call("POST", "/se/log", object{"type": "browser"}, &entries))
	for _, entry := range entries {
		if entry.Level == "SEVERE" && entry.Source != "network" {
			b.t.Errorf("the browser logged: %s", entry.Message)
		}
	}
}

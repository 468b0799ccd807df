// Signs in, and shows the screen that the address names.
import { call, session } from "./api.js";
import { fill, h, put } from "./dom.js";
import { group } from "./group.js";
import { loads } from "./loads.js";
import { overview } from "./overview.js";
import { acting, field, problem } from "./parts.js";
import { reject } from "./reject.js";
import { rejects } from "./rejects.js";
import { note } from "./traffic.js";
import { status } from "./watch.js";

const screens = { "/": overview, "/rejects": rejects, "/rejects/group": group, "/rejects/one": reject, "/loads": loads };
const $ = (selector) => document.querySelector(selector);

function signIn() {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const error = problem();
  const onsubmit = acting(error, async () => {
    await call("GET", "stats", { token: token.value.trim() });
    session.begin(token.value.trim());
    start();
  });
  fill($("main"), h("form.card.sign-in", { onsubmit },
    h("h1", "Sign in"), field("Admin token", token), error, h("button.primary", "Sign in"),
    h("p.quiet", "It is ", h("code", "$ROWDOCK_TOKEN"), ", or in the file ", h("code", "token"), " in the server's state folder.")));
  token.focus();
}

let leaving;

function route() {
  const [path, params] = location.hash.slice(1).split("?");
  const screen = screens[path] ?? overview;
  leaving?.abort();
  leaving = new AbortController();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash.split("/")[1] === (screens[path] ? path.split("/")[1] : "") ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Rowdock`;
  }
  fill($("main"), screen(leaving.signal, Object.fromEntries(new URLSearchParams(params))));
}

function start() {
  $("nav").hidden = false;
  $("#sign-out").onclick = session.end;
  status.listen(null, (now, error) => {
    $("#offline").hidden = !error;
    if (error) return put($("#offline"), `What you see is out of date: ${error.message}. Trying again.`);
    put($("#database"), now.database.name);
    note(now);
  });
  addEventListener("hashchange", () => {
    route();
    $("main").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  route();
}

// A file that is dropped beside its place must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());

if (session.token) start();
else signIn();

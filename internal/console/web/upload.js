// Takes a dropped file through its preview to its load.
import { call, get, query } from "./api.js";
import { fill, h } from "./dom.js";
import { acting, field, problem } from "./parts.js";
import { preview } from "./preview.js";
import { history, unfinished, uploads } from "./watch.js";
import { counts, size } from "./words.js";

const select = (name, options) => h("select", { name }, Object.entries(options).map(([value, label]) => h("option", { value }, label)));
const each = (...values) => Object.fromEntries(values.map((value) => [value, value]));

function settings(types) {
  const text = (name, placeholder) => h("input", { name, placeholder, autocapitalize: "off", spellcheck: false });
  const target = text("document", "by the file's name");
  target.setAttribute("list", "types");
  return [
    h("div.fields",
      field("Table or document type", target), h("datalist", { id: "types" }, types.map((value) => h("option", { value }))),
      field("Operation", select("op", { "": "default", ...each("insert", "insert-new", "upsert", "update", "delete", "replace") })),
      field("Key", text("key", "the primary key")),
      field("Fields without a column", select("extra", { "": "default", reject: "refuse them", add: "add columns", ignore: "leave them out" }))),
    h("details", h("summary", "More settings"), h("div.fields",
      field("Encoding", text("encoding", "UTF-8")), field("Delimiter", text("delimiter", "as the file shows")),
      field("Sheet", text("sheet", "the first with a table")), field("Path to records", text("records", "as the file shows")),
      field("Date format", text("date_format", "as the file shows")), field("Decimal mark", select("decimal", { "": "as the file shows", ...each("point", "comma") })),
      field("Word for NULL", text("null", "none")), field("Run key, to load again", text("run_key", "none")))),
  ];
}

function outcome(now) {
  const route = `${now.file} → ${now.table}`;
  if (now.already_loaded) return h("p.notice.good", h("span", h("strong", `${route}: already loaded`), "Nothing was written now. To load it again on purpose, give a run key."));
  return h(`p.notice.${now.rejected ? "warn" : "good"}`, h("span", h("strong", route), counts(now)),
    now.rejected > 0 && h("a", { href: `#/rejects${query({ load: now.load })}` }, "See the rejects"));
}

// ended resolves to an upload once its load is over, or to nothing if it was stopped or the screen was left.
function ended(id, signal) {
  const over = new AbortController(), stale = uploads.value;
  return new Promise((resolve) => uploads.listen(AbortSignal.any([signal, over.signal]), (all) => {
    const now = all?.find((upload) => upload.id === id);
    if (all === stale || now?.status === "loading") return;
    over.abort();
    resolve(now);
  }));
}

// review shows a kept file's settings and preview. It calls done with what there is to say of its load.
function review(kept, types, signal, done) {
  const path = `uploads/${kept.id}`, error = problem(), shown = h("div.stack");
  const chosen = () => query(Object.fromEntries(new FormData(form)));
  const remove = () => call("DELETE", path).catch(() => {}); // it expires anyway
  let asking, started = false;

  async function update() {
    asking?.abort();
    const own = (asking = new AbortController());
    shown.ariaBusy = "true";
    const found = await call("GET", `${path}/preview${chosen()}`, { signal: own.signal }).catch((failure) => failure);
    if (own.signal.aborted) return;
    const failed = found instanceof Error;
    error.show(failed && found);
    fill(shown, !failed && preview(found));
    shown.ariaBusy = null;
  }

  const load = acting(error, async () => {
    await call("POST", `${path}/load${chosen()}`);
    started = true;
    const now = await ended(kept.id, signal);
    started = false;
    history.refresh();
    unfinished.refresh();
    if (now?.status === "failed") throw new Error(now.message);
    remove();
    done(now && outcome(now));
  });
  // Enter in a field only renews the preview; loading takes the button.
  const form = h("form.card.stack", { tabIndex: -1, onchange: update, onsubmit: (event) => event.preventDefault() },
    h("h2", kept.file, h("span.quiet", ` ${size(kept.size)}`)), settings(types), error, shown,
    h("div.actions", h("button", { type: "button", onclick: () => remove().then(() => done()) }, "Cancel"), h("button.primary", { type: "button", onclick: load }, "Load")));
  signal.addEventListener("abort", () => started || remove());
  fill(shown, h("p.quiet", "Reading the file…"));
  update();
  return form;
}

export function upload(signal) {
  const error = problem(), node = h("div.stack");
  const picker = h("input.unseen", { type: "file", onchange: () => take(picker.files) });
  const over = (is) => () => zone.classList.toggle("over", is);
  const zone = h("label.drop", { ondragover: over(true), ondragleave: over(false), ondrop: (event) => take(event.dataTransfer.files) },
    picker, h("strong", "Drop a file here, or choose one"),
    h("span.quiet", "CSV, JSON, XML, Excel or Parquet, also compressed. Nothing is written until you confirm the preview."));

  function reset(said) {
    picker.value = "";
    zone.classList.remove("over");
    fill(node, said, error, zone);
  }

  async function take(files) {
    const [file, another] = files, bar = h("progress", { ariaLabel: "Upload" });
    error.show();
    try {
      if (!file || another) throw new Error("Drop one file at a time.");
      fill(node, h("div.drop", h("strong", `Sending ${file.name}`), bar));
      const { types } = await get("types", {}, signal);
      const kept = await call("POST", `uploads${query({ file: file.name })}`, { body: file, signal, onprogress: (share) => (bar.value = share) });
      fill(node, review(kept, types, signal, reset)).firstChild.focus();
    } catch (failure) {
      error.show(failure.status === 0 ? new Error("The upload broke off: the server cannot be reached, or the file is larger than its max_uploads.") : failure);
      reset();
    }
  }

  reset();
  return node;
}

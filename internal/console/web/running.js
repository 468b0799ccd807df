// The loads that are under way, or that stopped before their end.
import { call } from "./api.js";
import { h, keyed, put } from "./dom.js";
import { ask, heading } from "./parts.js";
import { unfinished, uploads } from "./watch.js";
import { ago, counts, secondsSince } from "./words.js";

// Another process's load shows itself only by its commits.
export const moving = (load) => secondsSince(load.latest_at) < 60;

const remove = (upload) => call("DELETE", `uploads/${upload.id}`).finally(() => uploads.refresh());

const stop = (upload) => ask({
  title: `Stop loading ${upload.file}?`,
  body: h("p", "What is committed stays. Load the same file again to go on from there."),
  action: "Stop the load", danger: true,
  work: () => remove(upload),
});

function row(load) {
  const failed = load.status === "failed";
  const bar = h("progress", { ariaLabel: `Progress of ${load.file}` }), detail = h("span.quiet");
  const update = (now) => {
    const stalled = !now.id && !moving(now);
    const remark = stalled ? `The last commit was ${ago(now.latest_at)}; if it has stopped, load the same file again.` : now.message ?? "";
    put(detail, `${counts(now)} so far. ${remark}`);
    bar.classList.toggle("blank", stalled || failed);
    if (now.id) bar.value = now.progress;
  };
  return {
    update,
    node: h("li.running", h("div.name", h("h3", `${load.file} → ${load.table}`), detail), bar,
      load.id && h("button", { onclick: () => (failed ? remove : stop)(load) }, failed ? "Dismiss" : "Stop")),
  };
}

export function running(signal) {
  const list = h("ul.card.rows"), show = keyed(list, (load) => `${load.id ?? load.load} ${load.status}`, row);
  const node = h("section", { hidden: true }, heading(h("h2", "Running and unfinished loads")), list);
  const update = () => {
    const own = (uploads.value ?? []).filter((upload) => ["loading", "failed"].includes(upload.status));
    const others = (unfinished.value ?? []).filter((load) => !own.some((upload) => upload.file === load.file && upload.table === load.table));
    show([...own, ...others]);
    node.hidden = !list.children.length;
  };
  uploads.listen(signal, update);
  unfinished.listen(signal, update);
  return node;
}

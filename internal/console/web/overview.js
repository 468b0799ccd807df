// What is flowing, what is stuck, and why.
import { call } from "./api.js";
import { h, keyed, put } from "./dom.js";
import { changeMode, modes, system } from "./modes.js";
import { ask, field, toast } from "./parts.js";
import { running } from "./running.js";
import { sources } from "./sources.js";
import { rate } from "./traffic.js";
import { groups, status } from "./watch.js";
import { ago, counted, number } from "./words.js";

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

// concerns lists what needs an operator, the worst first.
function concerns({ database, handlers, sources, modes: set }) {
  const found = [];
  const add = (tone, title, detail, action, onclick) => found.push({ tone, title, detail, action, onclick });
  const closed = (name, who, mode, queued) => add(modes[mode].tone, `${who} ${modes[mode].word.toLowerCase()}`,
    queued ? `${counted(queued, "document")} kept until it is reopened.` : modes[mode].effect, "Change mode", () => changeMode(name));
  const allClosed = set.system && set.system !== "OPEN";

  if (!database.up) add("bad", "The database cannot be reached", database.error);
  if (allClosed) closed(system, "All sources are", set.system, sum(Object.values(sources), (source) => source.queued));
  for (const [name, source] of Object.entries(sources)) {
    if (source.stopped) add("bad", `${name} has stopped`, source.last_error.error, "Reopen", () => changeMode(name));
    else if (source.last_error?.ongoing && database.up) add("bad", `${name} cannot write`, source.last_error.error);
    if (source.mode !== "OPEN" && !allClosed) closed(name, `${name} is`, source.mode, source.queued);
  }
  if (handlers.waiting) add("warn", "Every handler is in use", `${counted(handlers.waiting, "transaction")} waiting.`, "Raise quota", changeQuota);
  return found.sort((a, b) => (b.tone === "bad") - (a.tone === "bad"));
}

function concern({ tone, title, action, onclick }) {
  const detail = h("span");
  return {
    node: h(`li.notice.${tone}`, h("span", h("strong", title), detail), action && h("button", { onclick }, action)),
    update: (now) => put(detail, now.detail),
  };
}

function changeQuota() {
  const quota = h("input", { type: "number", min: 1, required: true, value: status.value.handlers.quota });
  ask({
    title: "Handler quota",
    body: [field("The most database connections", quota), h("p.quiet", "It holds for this instance until a restart. To keep it, set max_handlers.")],
    action: "Set quota",
    async work() {
      const now = await call("PUT", "handlers", { body: { quota: quota.valueAsNumber } });
      toast(`The quota is ${counted(now.quota, "handler")}.`);
      await status.refresh();
    },
  });
}

function tile(label, ...extra) {
  const value = h("strong", "…"), detail = h("span.quiet");
  return {
    node: h("div.card.tile", h("h2", label), value, detail, extra),
    show(big, small) {
      put(value, big);
      put(detail, small);
    },
  };
}

export function overview(signal) {
  const list = h("ul.concerns", { ariaLabel: "Concerns" }), showConcerns = keyed(list, (c) => c.title, concern);
  const meter = h("meter", { ariaLabel: "Handlers in use" });
  const written = tile("Written"), rejected = tile("Rejected"), open = tile("Open rejects", h("a.corner", { href: "#/rejects" }, "Review"));
  const pool = tile("Handlers", meter, h("button.plain.corner", { onclick: changeQuota, ariaLabel: "Change quota" }, "Change"));

  status.listen(signal, (now) => {
    if (!now) return;
    const names = Object.keys(now.sources), found = concerns(now), { in_use, idle, quota, waiting } = now.handlers;
    const calm = { tone: "good", title: "No source is stuck", detail: `The database is up, and no source is closed or failing. The server started ${ago(now.started_at)}.` };
    showConcerns(found.length ? found : [calm]);
    for (const [count, place] of Object.entries({ written, rejected })) {
      place.show(`${number(sum(names, (name) => rate(name)[count]))}/s`, `${number(sum(names, (name) => now.sources[name][count]))} since the start`);
    }
    pool.show(`${in_use} of ${quota}`, `in use, ${idle} idle, ${waiting} waiting`);
    Object.assign(meter, { max: quota, value: in_use });
  });
  groups.listen(signal, (all, error) =>
    error ? open.show("?", "cannot be counted now") : open.show(number(sum(all, (group) => group.count)), `in ${counted(all.length, "group")}`));

  return [h("h1.unseen", "Overview"), list, h("div.tiles", [written, rejected, open, pool].map((t) => t.node)), running(signal), sources(signal)];
}

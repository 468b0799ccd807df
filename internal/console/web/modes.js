// The processing modes, and the dialog that changes one.
import { call } from "./api.js";
import { h } from "./dom.js";
import { ask, toast } from "./parts.js";
import { status } from "./watch.js";

export const system = "SYSTEM";
const discard = "CLOSED_NOERROR";

export const modes = {
  OPEN: { word: "Open", tone: "good", effect: "Documents are written, after any that were deferred. A stopped source goes on." },
  CLOSED_DEFER: { word: "Deferring", tone: "warn", effect: "Posted documents are kept, and written on reopening. Brokers and folders wait." },
  CLOSED_ERROR: { word: "Refusing", tone: "warn", effect: "Senders get an error, and must send again. Brokers and folders wait." },
  [discard]: { word: "Discarding", tone: "bad", effect: "Documents are confirmed and thrown away." },
};

const confirmDiscard = (name) => ask({
  title: `Discard the documents of ${name === system ? "every sender" : name}?`,
  body: h("p", "Senders will be told that all went well, and nothing will be kept. It cannot be undone. To keep the documents, defer them."),
  action: "Discard documents", danger: true,
});

export function changeMode(name) {
  const set = status.value.modes, isSystem = name === system;
  const own = (isSystem ? set.system : set.sources[name]?.own) ?? "";
  const inherited = (!isSystem && set.system) || set.default_mode;
  const choice = (value, label, code, effect) => h("label.choice",
    h("input", { type: "radio", name: "mode", value, checked: value === own, autofocus: value === own }),
    h("span", h("strong", label), " ", h("code", code), h("span.quiet", effect)));
  const choices = h("fieldset", { ariaLabel: "Mode" },
    Object.entries(modes).map(([mode, { word, effect }]) => choice(mode, word, mode, effect)),
    choice("", "Not set", inherited, isSystem ? "Follows default_mode." : "Follows SYSTEM, or else default_mode."));
  const overruled = !isSystem && set.system && set.system !== "OPEN";

  return ask({
    title: isSystem ? "Mode of all sources" : `Mode of ${name}`,
    body: [overruled && h("p.notice.warn", `SYSTEM is ${set.system}, which holds for every source until it is reopened.`), choices],
    action: "Set mode",
    async work() {
      const mode = choices.querySelector(":checked").value, path = `modes/${encodeURIComponent(name)}`;
      if ((mode || inherited) === discard && !(await confirmDiscard(name))) return false;
      const now = await (mode ? call("PUT", path, { body: { mode } }) : call("DELETE", path));
      toast(`The mode of ${name} is ${now.mode}.${now.shared ? "" : " Other instances learn of it once the database is back."}`);
      await status.refresh();
    },
  });
}

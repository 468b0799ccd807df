// The pieces that several screens share.
import { fill, h, put } from "./dom.js";

const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export const pill = (tone, text) => h(`span.pill.${tone}`, text);

export const empty = (title, ...advice) => h("div.empty", h("strong", title), h("p", advice));

export const field = (label, control) => h("label.field", h("span", label), control);

export const heading = (title, ...beside) => h("div.heading", title, h("div.actions", beside));

// table labels each cell with its column, since on a phone a row becomes a card.
export function table(columns) {
  const body = h("tbody");
  const classOf = (column) => (column.startsWith("#") ? ".number" : "");
  const nameOf = (column) => column.replace("#", "");
  return {
    body,
    node: h("table.cards", h("thead", h("tr", columns.map((column) => h(`th${classOf(column)}`, { scope: "col" }, nameOf(column))))), body),
    row: (...cells) => h("tr", cells.map((cell, at) => h(`td${classOf(columns[at])}`, { "data-label": nameOf(columns[at]) }, cell))),
  };
}

// problem makes a place for an error, which is hidden while there is none.
export function problem() {
  const node = h("p.notice.bad", { role: "alert", hidden: true });
  return Object.assign(node, {
    show(error) {
      node.hidden = !error;
      put(node, error?.message ?? "");
    },
  });
}

let toastTimer;

export function toast(text) {
  const node = document.querySelector("#toast");
  fill(node, sentence(text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(node), 8000);
}

// acting makes a handler that runs work once at a time, and shows its error in a problem.
// The button is not disabled meanwhile, since that would take the focus from it.
export function acting(place, work) {
  return async (event) => {
    event.preventDefault();
    const button = event.submitter ?? event.currentTarget;
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    place.show();
    await work().catch(place.show);
    button.ariaBusy = null;
  };
}

// ask opens a dialog. It resolves to true once the action is chosen and work has not returned false, else to false.
export function ask({ title, body, action, danger, work }) {
  return new Promise((resolve) => {
    const error = problem();
    const onsubmit = acting(error, async () => (await work?.()) === false || dialog.close("done"));
    const dialog = h("dialog", { ariaLabel: title }, h("form", { onsubmit }, h("h2", title), body, error, h("div.actions",
      h("button", { type: "button", autofocus: danger, onclick: () => dialog.close() }, "Cancel"),
      h(danger ? "button.danger" : "button.primary", action))));
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}

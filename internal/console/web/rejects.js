// The open rejects, grouped by cause.
import { query } from "./api.js";
import { fill, h, keyed, put } from "./dom.js";
import { empty, heading, problem, table } from "./parts.js";
import { groups } from "./watch.js";
import { counted, number } from "./words.js";

const mostShown = 200;

export const groupLink = ({ load, cause }) => `#/rejects/group${query({ load, cause })}`;

export function rejects(signal, { load }) {
  const error = problem(), below = h("div", h("p.empty", "Counting…"));
  const list = table(["Cause", "Table", "Source", "#Rejects"]);
  const filter = h("input", { type: "search", placeholder: "Filter by cause, table or source", ariaLabel: "Filter", oninput: update });
  const show = keyed(list.body, groupLink, (group) => {
    const count = h("strong");
    return {
      node: list.row(h("a", { href: groupLink(group) }, group.cause), group.table, group.source, count),
      update: (now) => put(count, number(now.count)),
    };
  });

  function update() {
    error.show(groups.error);
    if (!groups.value) return;
    const all = groups.value.filter((group) => !load || group.load === Number(load)), wanted = filter.value.toLowerCase();
    const found = all.filter((group) => `${group.cause} ${group.table} ${group.source}`.toLowerCase().includes(wanted));
    show(found.sort((a, b) => b.count - a.count).slice(0, mostShown));
    list.node.hidden = !found.length;
    fill(below,
      !all.length && empty("No open rejects", "A record that cannot be written shows up here, with its original text and the reason."),
      all.length > 0 && !found.length && empty("Nothing matches", "Try another filter."),
      found.length > mostShown && h("p.empty", `${counted(found.length - mostShown, "smaller group")} left out; filter to find them.`));
  }

  list.node.hidden = true;
  groups.listen(signal, update);
  return [
    load && h("a.back", { href: "#/rejects" }, "All rejects"),
    heading(h("h1", load ? `Rejects of load ${load}` : "Rejects by cause"), filter), error, h("div.card", list.node, below),
  ];
}

// The rejects of one load that have one cause, a page at a time.
import { get, query } from "./api.js";
import { fill, h, put } from "./dom.js";
import { acting, empty, heading, problem, table } from "./parts.js";
import { drop, retry, sayRetried } from "./repair.js";
import { groups } from "./watch.js";
import { ago, counted, instant } from "./words.js";

export const placeOf = (reject) => reject.position ?? `line ${reject.line}`;

export function group(signal, { load, cause }) {
  const selection = { load: Number(load), cause };
  if (!selection.load || !cause) return empty("There is no such group", h("a", { href: "#/rejects" }, "See all rejects"));
  const error = problem(), about = h("p.quiet"), below = h("div"), list = table(["Reject", "Record", "From", "When"]);
  const more = h("button", { hidden: true, onclick: acting(error, page) }, "Show more");
  let cursor;

  async function page() {
    const { rejects, next } = await get("rejects", { ...selection, cursor, limit: 50 }, signal);
    if (!cursor) fill(list.body);
    list.body.append(...rejects.map((reject) => list.row(
      h("a", { href: `#/rejects/one${query({ id: reject.id })}` }, reject.message), h("code.excerpt", reject.raw.slice(0, 200)),
      h("span.brief", placeOf(reject)), h("time.brief", { title: instant(reject.rejected_at) }, ago(reject.rejected_at)))));
    more.hidden = !(cursor = next);
    retryAll.hidden = dropAll.hidden = list.node.hidden = !list.body.children.length;
    fill(below, list.node.hidden && empty("This group is empty", h("a", { href: "#/rejects" }, "See the other rejects")));
  }

  function refresh() {
    cursor = null;
    groups.refresh();
    return page();
  }

  const retryAll = h("button.primary", {
    onclick: acting(error, async () => {
      const tally = await retry(selection);
      if (tally) sayRetried(tally);
      await refresh();
    }),
  }, "Retry all");
  const dropAll = h("button", {
    onclick: acting(error, async () => {
      if (await drop(selection, "the whole group", ["Every reject of this load with the cause ", h("q", cause), ", shown here or not,"])) await refresh();
    }),
  }, "Drop all");

  groups.listen(signal, (all) => {
    const found = all?.find((group) => group.load === selection.load && group.cause === cause);
    put(about, found ? `${counted(found.count, "open reject")} from ${found.source} for ${found.table}, oldest first. Open one to edit it.` : "");
  });
  page().catch(error.show);
  return [
    h("a.back", { href: "#/rejects" }, "All rejects"), heading(h("div", h("h1", cause), about), dropAll, retryAll),
    error, h("div.card", list.node, below), h("p.more", more),
  ];
}

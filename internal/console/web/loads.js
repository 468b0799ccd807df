// The history of loads, under the place to start one.
import { query } from "./api.js";
import { h, keyed } from "./dom.js";
import { empty, heading, pill, problem, table } from "./parts.js";
import { moving, running } from "./running.js";
import { upload } from "./upload.js";
import { history } from "./watch.js";
import { instant, number } from "./words.js";

function statusOf(load) {
  if (load.status !== "unfinished") return pill(load.status === "finished" ? "good" : "idle", load.status);
  return moving(load) ? pill("idle", "running") : pill("warn", "unfinished");
}

export function loads(signal) {
  const error = problem(), list = table(["File", "Table", "Status", "#Written", "#Rejected", "#Skipped", "#Open rejects", "Started"]);
  const none = h("div", { hidden: true }, empty("No file has been loaded yet", "Drop one above, or run ", h("code", "rowdock load FILE"), "."));
  const show = keyed(list.body, (load) => JSON.stringify([load, moving(load)]), (load) => ({
    node: list.row(
      h("strong", load.file), [load.table, h("span.quiet", ` ${load.op}`)], statusOf(load),
      number(load.written), number(load.rejected), number(load.skipped),
      load.open_rejects ? h("a", { href: `#/rejects${query({ load: load.load })}` }, number(load.open_rejects)) : "0",
      h("time.brief", instant(load.started_at))),
  }));
  history.listen(signal, (all, failure) => {
    error.show(failure);
    if (!all) return;
    show(all);
    none.hidden = !(list.node.hidden = !all.length);
  });
  return [
    heading(h("h1", "Load a file")), upload(signal), running(signal),
    h("section", heading(h("h2", "History"), h("span.quiet", "The latest 100")), error, h("div.card", list.node, none)),
  ];
}

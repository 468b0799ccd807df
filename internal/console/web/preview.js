// Shows how a file would be stored.
import { h } from "./dom.js";
import { counted } from "./words.js";

const cell = (value) => (value === null ? h("td.quiet", "NULL") : h("td", value.slice(0, 200)));

export function preview({ format, records, unreadable, first_unreadable, notes = [], table, op, definition, columns = [], rows = [] }) {
  const head = h("tr", h("th", "Line"), columns.map(({ name, type }) => h("th", name, h("code", type))));
  const body = rows.map((row) => h("tr", h("td.quiet", row.line), row.reason ? h("td.rejected", { colSpan: columns.length }, row.reason) : row.values?.map(cell)));
  return [
    h("p", h("strong", `${counted(records, "record")} for the ${definition ? "new " : ""}table ${table}`), h("span.quiet", ` · ${op} · ${format}`)),
    unreadable > 0 && h("p.notice.warn", `${counted(unreadable, "record")} cannot be read, the first at ${first_unreadable}`),
    notes.map((note) => h("p.quiet", note)),
    rows.length > 0 && h("div.preview", { tabIndex: 0, role: "group", ariaLabel: "The first records" }, h("table", h("thead", head), h("tbody", body))),
    definition && h("details", h("summary", "The SQL that creates the table"), h("pre.record", definition)),
  ];
}

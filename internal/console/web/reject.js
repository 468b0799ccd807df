// One reject: its original text, and a place to mend it.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { placeOf } from "./group.js";
import { acting, field, heading, problem } from "./parts.js";
import { groupLink } from "./rejects.js";
import { drop, retry, sayRetried } from "./repair.js";
import { instant } from "./words.js";

// A text area turns each line end into \n.
const withLineEndsOf = (original, text) => (original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);

function view(reject, draft, reload) {
  const error = problem(), ids = [reject.id], leave = () => location.assign(groupLink(reject));
  const editor = h("textarea", { value: reject.raw, rows: 5, spellcheck: false, autocapitalize: "off" }), unedited = editor.value;
  if (draft) editor.value = draft;

  const onsubmit = acting(error, async () => {
    const tally = await retry({ ids, raw: editor.value === unedited ? undefined : withLineEndsOf(reject.raw, editor.value) });
    if (!tally) return;
    sayRetried(tally);
    if (tally.rejected) await reload(editor.value);
    else leave();
  });
  const onclick = async () => (await drop({ ids }, `reject ${reject.id}`, "This record")) && leave();
  const facts = { Table: reject.table, Source: reject.source, From: placeOf(reject), Column: reject.column, Code: reject.code, When: instant(reject.rejected_at) };

  return [
    h("a.back", { href: groupLink(reject) }, reject.cause), heading(h("h1", `Reject ${reject.id}`)),
    h("p.notice.bad", { role: "status" }, h("span", draft != null && h("strong", "Rejected again"), reject.message)),
    h("form.card.stack", { onsubmit },
      h("dl.facts", Object.entries(facts).map(([label, text]) => text && h("div", h("dt", label), h("dd", text)))),
      h("div.field", h("span", "Original text"), h("div.record",
        reject.header && h("pre.quiet", reject.header.join(", ")),
        h("pre.raw", reject.parts.map((part) => (part.faulty ? h("mark", part.text) : part.text))))),
      reject.raw_base64 && h("p.notice.warn", "Some bytes are not UTF-8, and show as \uFFFD. If you edit the text, replace each of them."),
      field("Text to retry", editor), error,
      h("div.actions", h("button", { type: "button", onclick }, "Drop"), h("button.primary", "Retry"))),
  ];
}

export function reject(signal, { id }) {
  const error = problem(), node = h("div", h("a.back", { href: "#/rejects" }, "All rejects"), error);
  async function load(draft) {
    fill(node, view(await get(`rejects/${Number(id)}`, {}, signal), draft, load));
    if (draft != null) node.querySelector("textarea").focus();
  }
  load().catch(error.show);
  return node;
}

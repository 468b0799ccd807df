// The overview's list of sources.
import { h, keyed, put } from "./dom.js";
import { changeMode, modes, system } from "./modes.js";
import { empty, heading } from "./parts.js";
import { chart, rate } from "./traffic.js";
import { status } from "./watch.js";
import { ago, number } from "./words.js";

function modeButton(name) {
  const node = h("button", { onclick: () => changeMode(name) });
  return Object.assign(node, {
    show(word, tone) {
      put(node, word);
      Object.assign(node, { className: `pill mode ${tone}`, ariaLabel: `Mode of ${name}: ${word}` });
    },
  });
}

function source({ name }) {
  const mode = modeButton(name), bars = chart(name), about = h("span.quiet"), error = h("p.last-error");
  const figures = Object.fromEntries(["Written", "Rejected", "Deferred", "Lag"].map((label) => [label, h("dd")]));
  const update = (now) => {
    if (now.stopped) mode.show("Stopped", "bad");
    else mode.show(modes[now.mode].word, modes[now.mode].tone);
    const { written, rejected } = rate(name), lost = ["discarded", "refused"].filter((count) => now[count]);
    put(about, [now.kind ?? "http", now.standby ? "standing by" : `${number(written + rejected)}/s`, ...lost.map((count) => `${number(now[count])} ${count}`)].join(" · "));
    for (const [label, n] of Object.entries({ Written: now.written, Rejected: now.rejected, Deferred: now.queued, Lag: now.lag })) {
      put(figures[label], n == null ? "–" : number(n));
      figures[label].className = n ? label.toLowerCase() : "quiet";
    }
    put(error, now.last_error ? `Last error, ${ago(now.last_error.at)}: ${now.last_error.error}` : "");
    error.classList.toggle("ongoing", Boolean(now.last_error?.ongoing));
    bars.update();
  };
  return {
    update,
    node: h("li.source", h("div.name", h("h3", name), about), mode, bars.node,
      h("dl", Object.entries(figures).map(([label, value]) => h("div", h("dt", label), value))), error),
  };
}

export function sources(signal) {
  const list = h("ul.card.rows"), show = keyed(list, (s) => s.name, source), all = modeButton(system);
  const none = h("div.card", { hidden: true }, empty("No source has sent anything yet",
    "Post a document to ", h("code", "/v1/documents/TYPE"), ", add a source to the configuration, or ", h("a", { href: "#/loads" }, "load a file"), "."));
  status.listen(signal, (now) => {
    if (!now) return;
    const { word, tone } = modes[now.modes.system ?? now.modes.default_mode];
    all.show(word, tone);
    show(Object.entries(now.sources).map(([name, stats]) => ({ name, ...stats })));
    none.hidden = !(list.hidden = !list.children.length);
  });
  const legend = h("span.legend.quiet", "Last minute: ", h("i.written"), "written", h("i.rejected"), "rejected");
  return h("section", heading(h("h2", "Sources"), legend, h("span.quiet", "All sources"), all), list, none);
}

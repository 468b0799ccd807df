// Turns the server's totals into rates, and draws them.

const span = 60_000; // of a chart, in milliseconds
let samples = [];

export function note(now) {
  if (now.at - samples.at(-1)?.at < 700) return; // so short a time would make a spike
  samples = samples.filter((old) => old.started_at === now.started_at && old.at > now.at - span - 5000).concat(now);
}

function between(from, to, name) {
  const rate = (count) => 1000 * ((to.sources[name]?.[count] ?? 0) - (from.sources[name]?.[count] ?? 0)) / (to.at - from.at) || 0;
  return { at: to.at, since: from.at, written: rate("written"), rejected: rate("rejected") };
}

// rate returns a source's records a second, over the last few samples.
export const rate = (name) => between(samples.at(-6) ?? samples[0], samples.at(-1), name);

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// chart makes a source's bars for the last minute, with the rejected on top of the written.
export function chart(name) {
  const [width, height, gap, least] = [300, 40, 1.2, 1.5];
  const written = svg("path", { class: "written" }), rejected = svg("path", { class: "rejected" });
  const node = svg("svg", {
    class: "chart", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none",
    role: "img", "aria-label": `Records of ${name} that were written and rejected in the last minute`,
  });
  node.append(written, rejected);
  const update = () => {
    const bars = samples.slice(1).map((to, at) => between(samples[at], to, name));
    const most = Math.max(1, ...bars.map((bar) => bar.written + bar.rejected));
    const x = (time) => width * (1 - (samples.at(-1).at - time) / span);
    const tall = (rate) => rate && Math.max(least, (height - least) * rate / most); // one reject among thousands still shows
    const draw = (bar, base, rate) => `M${x(bar.since) + gap} ${height - base}H${x(bar.at)}v${-tall(rate)}H${x(bar.since) + gap}z`;
    written.setAttribute("d", bars.map((bar) => draw(bar, 0, bar.written)).join(""));
    rejected.setAttribute("d", bars.map((bar) => draw(bar, tall(bar.written), bar.rejected)).join(""));
  };
  return { node, update };
}

// Retries and drops rejects.
import { call } from "./api.js";
import { h } from "./dom.js";
import { ask, toast } from "./parts.js";
import { counted, counts } from "./words.js";

// retry returns the counts, or nothing if the operator would rather not overwrite rows.
export async function retry(selection) {
  const send = (overwrite) => call("POST", "rejects/retry", { body: { ...selection, overwrite } });
  try {
    return await send(false);
  } catch (error) {
    if (error.status !== 422 || !error.message.includes("--overwrite")) throw error;
    const agreed = await ask({
      title: "Overwrite newer values?",
      body: h("p", "This retry changes rows that later records may have changed since. A version column in the document type would guard against that."),
      action: "Overwrite", danger: true,
    });
    if (agreed) return send(true);
  }
}

export const sayRetried = (tally) => toast(`Retried ${counted(tally.read, "reject")}: ${counts(tally)}.`);

// drop asks first, and resolves to whether the rejects were dropped.
export const drop = (selection, what, which) => ask({
  title: `Drop ${what}?`,
  body: h("p", which, " will be closed without being written, and cannot be retried afterwards."),
  action: "Drop", danger: true,
  async work() {
    const { dropped } = await call("POST", "rejects/drop", { body: selection });
    toast(`Dropped ${counted(dropped, "reject")}.`);
  },
});

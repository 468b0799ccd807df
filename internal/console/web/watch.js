// Keeps what the screens show up to date.
import { get } from "./api.js";

// A Watch asks again and again while anyone listens. It rests ten times as long as an answer
// took, so that a console left open costs a slow database little.
class Watch {
  #listeners = new Set();
  #timer;
  #round = 0;

  constructor(every, ask) {
    Object.assign(this, { every, ask });
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  // listen calls back with the latest value and error, until the signal ends it.
  listen(signal, listener) {
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
    if (this.value) listener(this.value, this.error);
    this.refresh();
  }

  async refresh() {
    clearTimeout(this.#timer);
    if (this.#listeners.size === 0) return;
    const round = ++this.#round, began = performance.now();
    const [value, error] = await this.ask(AbortSignal.timeout(10 * this.every)).then((value) => [value], (error) => [this.value, error]);
    if (round !== this.#round) return;
    Object.assign(this, { value, error });
    const rest = Math.min(10 * (performance.now() - began), 30 * this.every);
    this.#timer = setTimeout(() => document.hidden || this.refresh(), Math.max(this.every, error ? 0 : rest));
    for (const listener of this.#listeners) listener(value, error);
  }
}

// These two are in the server's memory, so they answer while the database is down.
export const status = new Watch(1000, async (signal) => {
  const [stats, modes] = await Promise.all([get("stats", {}, signal), get("modes", {}, signal)]);
  return { ...stats, modes, at: performance.now() };
});
export const uploads = new Watch(1000, async (signal) => (await get("uploads", {}, signal)).uploads);

export const groups = new Watch(5000, async (signal) => (await get("rejects/groups", {}, signal)).groups);
export const unfinished = new Watch(2000, async (signal) => (await get("loads/unfinished", { limit: 20 }, signal)).loads);
export const history = new Watch(5000, async (signal) => (await get("loads", {}, signal)).loads);

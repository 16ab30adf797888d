// Fetches numbered pages one at a time, the most wanted first, and keeps the latest.

import { RETRY_MILLISECONDS, Refused, sleep } from "../api.js";
import { toast } from "../shell.js";

// About 30 MB of boards.
const KEPT = 240;

export class Pages {
  #kept = new Map();
  #stale = new Set();
  #wanted = [];
  #busy = false;

  /** `load(number)` gives a page, or nothing if it should be asked again. */
  constructor(signal, load, onchange) {
    Object.assign(this, { signal, load, onchange });
  }

  get(number) {
    return this.#kept.get(number);
  }

  /** Replaces the last wish, so that scrubbing leaves no queue behind. */
  want(numbers) {
    this.#wanted = numbers;
    if (!this.#busy) this.#work();
  }

  /** The page is still given out until a newer one arrives. */
  spoil(number) {
    this.#stale.add(number);
  }

  async #work() {
    this.#busy = true;
    const lacking = (number) => !this.#kept.has(number) || this.#stale.has(number);
    for (let number; !this.signal.aborted && (number = this.#wanted.find(lacking)) != null;) {
      this.#stale.delete(number);
      const page = await this.load(number).catch(wait);
      if (page) this.#keep(number, page);
      else this.#stale.add(number);
      this.onchange();
    }
    this.#busy = false;
  }

  #keep(number, page) {
    this.#kept.delete(number);
    this.#kept.set(number, page);
    if (this.#kept.size > KEPT) this.#kept.delete(this.#kept.keys().next().value);
  }
}

async function wait(error) {
  if (error instanceof Refused) toast(error.message, { bad: true });
  else reportError(error);
  await sleep(RETRY_MILLISECONDS);
}

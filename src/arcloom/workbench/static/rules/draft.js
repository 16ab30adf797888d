// A text of rules, saved at each key. All plays of a game share it, and all tabs.
//
// The browser keeps it too until the server has it, so an outage loses nothing.

import { send } from "../api.js";
import { toast } from "../shell.js";

const MAX_EARLIER = 10;

export class Draft {
  #key;
  #address;
  #saving = false;
  #warned = false;

  /** `onchange` is called when the text changes other than by `set`. */
  constructor(signal, address, name, fallback, onchange) {
    this.#key = `arcloom rules 1 ${name}`;
    this.#address = address;
    this.onchange = onchange;
    this.text = localStorage.getItem(this.#key) ?? fallback;
    const follow = ({ key, newValue }) => {
      if (key !== this.#key || newValue == null) return;
      this.text = newValue;
      onchange();
    };
    addEventListener("storage", follow, { signal });
    if (this.#key in localStorage) this.#save();
  }

  set(text) {
    this.text = text;
    this.#store(this.#key, text);
    this.#save();
  }

  async #save() {
    if (this.#saving) return;
    this.#saving = true;
    try {
      let text;
      while (text !== this.text) await send("PUT", this.#address, { text: (text = this.text) });
      localStorage.removeItem(this.#key);
    } finally {
      this.#saving = false;
    }
  }

  /** The texts that `replace` has put aside, newest first. */
  get earlier() {
    return JSON.parse(localStorage.getItem(`${this.#key} earlier`) ?? "[]");
  }

  replace(text) {
    const earlier = [...new Set([this.text, ...this.earlier])].filter((old) => old !== text);
    if (!this.#store(`${this.#key} earlier`, JSON.stringify(earlier.slice(0, MAX_EARLIER)))) return;
    this.set(text);
    this.onchange();
  }

  #store(key, value) {
    try {
      localStorage.setItem(key, value);
      this.#warned = false;
      return true;
    } catch {
      if (!this.#warned)
        toast("The browser has no room for this draft. Download it.", { bad: true });
      this.#warned = true;
      return false;
    }
  }
}

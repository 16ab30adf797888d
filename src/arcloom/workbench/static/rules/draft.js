// A text of rules, kept in the browser at each key. All plays of a game share it, and all tabs.

import { toast } from "../shell.js";

const MAX_EARLIER = 10;

export class Draft {
  #key;
  #warned = false;

  /** `onchange` is called when the text changes other than by `set`. */
  constructor(signal, name, fallback, onchange) {
    this.#key = `arcloom rules 1 ${name}`;
    this.onchange = onchange;
    this.text = localStorage.getItem(this.#key) ?? fallback;
    const follow = ({ key, newValue }) => {
      if (key !== this.#key || newValue == null) return;
      this.text = newValue;
      onchange();
    };
    addEventListener("storage", follow, { signal });
  }

  set(text) {
    this.text = text;
    this.#store(this.#key, text);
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

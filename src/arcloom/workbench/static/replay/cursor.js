// Which step and frame are on show, and playback.

import { sleep } from "../api.js";

/** In steps a second. */
export const SPEEDS = [2, 5, 15, 60];
// Faster than this, playback shows settled boards only.
const FASTEST_ANIMATED = 5;
const FRAME_MILLISECONDS = 40;
// While a scrub outruns the server, the latest of these places to have arrived is shown.
const TRAIL = 30;
// A scrub that rests for this long has ended.
const REST_MILLISECONDS = 90;

export class Cursor {
  index = 0;
  /** Null for the settled board. */
  frame = null;
  /** Whether to stay on the newest step of a live game. */
  following = false;
  playing = false;
  speed = 5;
  /** Whether a scrub is passing over so many steps that only boards are worth fetching. */
  rushing = false;
  #rest;
  #trail = [];
  // Each motion has a number, and ends when another begins.
  #motion = 0;

  constructor(signal, reel, onchange) {
    Object.assign(this, { reel, onchange });
    signal.addEventListener("abort", () => this.stop());
  }

  /** The step to draw now. */
  get step() {
    return this.reel.step(this.#trail.findLast((index) => this.reel.step(index)) ?? this.index);
  }

  seek(index, frame = null) {
    this.stop();
    this.#move(index);
    this.frame = frame;
    this.following = index >= this.reel.game.last && frame == null;
  }

  scrub(index) {
    this.rushing = Math.abs(index - this.index) > this.reel.game.page / 2;
    this.seek(index);
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => {
      this.rushing = false;
      this.onchange();
    }, REST_MILLISECONDS);
  }

  /** Call this when the game has gone on. */
  keepUp() {
    const { last } = this.reel.game;
    if (this.following && this.index !== last && last >= 0) this.seek(last);
  }

  /** To the next of `marks`, or the one before. False if there is none. */
  jump(marks, backwards) {
    const index = backwards
      ? marks.findLast((mark) => mark < this.index)
      : marks.find((mark) => mark > this.index);
    if (index != null) this.seek(index);
    return index != null;
  }

  /** Through an animation's frames, and on into the steps on either side. */
  nudgeFrame(by) {
    const frames = this.reel.step(this.index)?.frames ?? 1;
    const frame = (this.frame ?? frames - 1) + by;
    if (frame >= 0 && frame < frames) this.seek(this.index, frame < frames - 1 ? frame : null);
    else this.seek(this.index + by, by > 0 && this.index < this.reel.game.last ? 0 : null);
  }

  stop() {
    this.#motion++;
    this.playing = false;
    this.onchange();
  }

  async play() {
    if (this.index >= this.reel.game.last) this.#move(0);
    const motion = ++this.#motion;
    this.playing = true;
    this.following = false;
    while (motion === this.#motion) {
      if (this.index >= this.reel.game.last) return this.seek(this.index);
      if (this.reel.step(this.index)) this.#move(this.index + 1);
      if (this.speed <= FASTEST_ANIMATED) await this.#runFrames(motion);
      await sleep(1000 / this.speed);
    }
  }

  /** Plays this step's frames. */
  animate() {
    this.stop();
    return this.#runFrames(this.#motion);
  }

  async #runFrames(motion) {
    const { reel, index } = this;
    for (let frame = 0; motion === this.#motion; await sleep(FRAME_MILLISECONDS)) {
      const step = reel.step(index);
      const ended = step && frame >= step.frames - 1;
      this.frame = ended ? null : frame;
      this.onchange();
      if (ended) return;
      if (step && reel.frames(index)) frame++;
    }
  }

  #move(index) {
    this.index = Math.max(0, Math.min(index, this.reel.game.last));
    this.frame = null;
    this.#trail = [...this.#trail.slice(-TRAIL), this.index];
    this.onchange();
  }
}

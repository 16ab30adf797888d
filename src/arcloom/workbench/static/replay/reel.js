// One game's data. Each getter answers at once, with nothing if that part is still on its way.

import { isLive } from "../activity.js";
import { get, path } from "../api.js";
import { sameThroughout } from "../shell.js";
import { Pages } from "./pages.js";

export class Reel {
  /** How the game stands: the server's timeline, with the marks of all steps. */
  game = { last: -1, marks: {}, actors: [], levels: [] };
  /** The number of steps that perception has seen. */
  perceived = 0;
  #turn;
  #asked = 0;
  #heard = 0;
  #isSame = sameThroughout();

  constructor(signal, run, play, onchange) {
    this.address = path("runs", run, play);
    Object.assign(this, { signal, onchange });
    const pages = (load) => new Pages(signal, load, onchange);
    const plain = (what) => (number) => get(`${this.address}/${what}/${number}`);
    const seen = (what) => async (number) => {
      const page = await plain(what)(number);
      this.perceived = page.reached ?? this.perceived;
      return page.reached == null ? page : null;
    };
    this.steps = pages(plain("steps"));
    this.animations = pages(plain("frames"));
    this.sights = pages(seen("sight"));
    this.maps = pages(seen("map"));
    this.turns = pages(async (index) => (this.#turn = await plain("turn")(index)));
  }

  get live() {
    return isLive(this.game);
  }

  /** The last step is read again, because a miss is noted just after its step is logged. */
  async refresh() {
    const start = Math.max(this.game.last, 0);
    const number = ++this.#asked;
    const news = await get(`${this.address}/timeline?start=${start}`);
    const old = this.game;
    if (this.signal.aborted || !this.#isSame(news) || number < this.#heard) return;
    this.#heard = number;
    for (const [kind, marks] of Object.entries(news.marks)) {
      news.marks[kind] = (old.marks[kind] ?? []).filter((index) => index < start).concat(marks);
    }
    const actors = old.actors.filter(([index]) => index < start).concat(news.actors);
    news.actors = actors.filter(([, by], place) => by !== actors[place - 1]?.[1]);
    news.levels = old.levels.filter(([index]) => index < start).concat(news.levels);
    this.game = news;
    if (news.last !== old.last || news.marks.miss.length !== old.marks.miss?.length) {
      this.steps.spoil(this.#page(old.last));
      this.sights.spoil(this.#page(old.last));
    }
    if (this.#turn?.open && (this.live || news.status !== old.status || news.last !== old.last)) {
      this.#turn.stale = true;
    }
    this.onchange();
  }

  /** Asks for the step at `index` first, then the rows in sight, then what may come next. */
  want(index, rows) {
    const { last, page } = this.game;
    const near = [index, ...rows, index + page / 2, index - page / 2];
    const pages = near.filter((i) => i >= 0 && i <= last).map((i) => this.#page(i));
    this.steps.want(pages);
    // Asking for the end as well has perception run ahead while the user looks.
    this.sights.want(last < 0 ? [] : [...pages, this.#page(last)]);
  }

  wantBoardOnly(index) {
    this.steps.want([this.#page(index)]);
    this.sights.want([]);
  }

  step(index) {
    return this.steps.get(this.#page(index))?.steps[index % this.game.page];
  }

  /** The board that the step's action was played on. */
  before(index) {
    const page = this.steps.get(this.#page(index));
    return index % this.game.page ? this.step(index - 1)?.board : page?.before;
  }

  /** What perception saw. */
  sight(index) {
    const page = this.sights.get(this.#page(index));
    const sight = page?.steps[index % this.game.page];
    if (sight) sight.looks = page.looks;
    return sight;
  }

  frames(index) {
    this.animations.want([index]);
    return this.animations.get(index);
  }

  map(index) {
    this.maps.want([index]);
    return this.maps.get(index);
  }

  /** The turn that played the step. */
  turn(index) {
    const turn = this.#turn;
    const covers = turn && turn.first <= index && index <= turn.last;
    if (!covers || turn.stale) {
      if (turn) turn.stale = false;
      this.turns.spoil(index);
      this.turns.want([index]);
    }
    return covers ? turn : null;
  }

  #page(index) {
    return Math.floor(Math.max(index, 0) / this.game.page);
  }
}

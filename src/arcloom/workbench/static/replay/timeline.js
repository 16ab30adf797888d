// The scrubber, with a band for each level and a mark for each thing worth a jump.

import { h, refill, select, svg } from "../dom.js";
import { count, plural } from "../format.js";
import { toast } from "../shell.js";
import { SPEEDS } from "./cursor.js";

const JUMPS = [
  ["m M", "miss", "Miss"],
  ["d D", "death", "Death"],
  ["x X", "reset", "Reset"],
  ["l L", "level", "Level"],
];
// Marks closer than one part in so many would be drawn on the same pixel.
const RESOLUTION = 2000;
// Steps to a press with Shift.
const STRIDE = 10;

/** `extra` goes among its buttons. */
export function timelinePane(reel, cursor, extra) {
  const drawing = h("div.drawing");
  const head = h("div.head");
  const track = h(
    "div.track",
    { role: "slider", tabindex: 0, "aria-label": "Step" },
    drawing,
    head,
  );
  const play = h("button.play", { title: "Space", onclick: togglePlay });
  const position = h("span.position");
  const follow = h(
    "button.toggle.live",
    { title: "End", onclick: () => cursor.seek(Infinity) },
    "Live",
  );
  const jumps = h("span.jumps.right", { "data-repeats": true });
  const onchange = () => (setSpeed(Number(speed.value)), speed.blur());
  const speed = select(
    { "aria-label": "Speed", onchange },
    SPEEDS.map((n) => [n, `${n} / s`]),
    cursor.speed,
  );

  function togglePlay() {
    if (cursor.playing) cursor.stop();
    else cursor.play();
  }

  function setSpeed(value = cursor.speed) {
    speed.value = cursor.speed = value;
  }

  function jump(kind, backwards) {
    if (cursor.jump(reel.game.marks[kind], backwards)) return;
    toast(`No ${kind} ${backwards ? "before" : "after"} this step.`);
  }

  function jumper([keys, kind, label], number) {
    const button = (backwards, name, sign) =>
      h(
        "button.quiet",
        {
          "aria-label": `${name} ${kind}`,
          title: `${name} ${kind} (${keys.split(" ")[Number(backwards)]})`,
          disabled: !number,
          onclick: () => jump(kind, backwards),
        },
        sign,
      );
    const caption = h(
      "span",
      h("i.dot", { class: kind }),
      `${label} `,
      h("span.dim", count(number)),
    );
    return h("span.jump", button(true, "Previous", "‹"), caption, button(false, "Next", "›"));
  }

  function scrub(event) {
    const box = track.getBoundingClientRect();
    cursor.scrub(Math.round(((event.clientX - box.left) / box.width) * reel.game.last));
  }
  track.onpointerdown = (event) => (track.setPointerCapture(event.pointerId), scrub(event));
  track.onpointermove = (event) => track.hasPointerCapture(event.pointerId) && scrub(event);

  function draw() {
    const { game } = reel;
    const last = Math.max(game.last, 0);
    const sizes = Object.values(game.marks).map((marks) => marks.length);
    refill(drawing, [game.last, sizes], () => [bands(game), ticks(game)]);
    refill(jumps, sizes, () => JUMPS.map((kind) => jumper(kind, game.marks[kind[1]].length)));
    refill(play, cursor.playing, (playing) => (playing ? "Stop" : "Play"));
    refill(position, [cursor.index, last], () => [
      h("b", count(cursor.index)),
      ` / ${count(last)}`,
    ]);
    head.style.left = percent(cursor.index, game);
    Object.assign(track, { ariaValueMin: 0, ariaValueMax: last, ariaValueNow: cursor.index });
    Object.assign(follow, { hidden: !reel.live, ariaPressed: cursor.following });
  }

  const walk = (key, event) =>
    cursor.seek(cursor.index + (key ? 1 : -1) * (event.shiftKey ? STRIDE : 1));
  const keys = [
    ["ArrowLeft ArrowRight", "One step; ten with Shift", walk],
    ["k j", "The same", walk],
    ["Home End", "First step; newest, and follow", (key) => cursor.seek(key ? Infinity : 0)],
    ["Space", "Play, stop", togglePlay],
    [
      "- +",
      "Slower, faster",
      (key) => setSpeed(SPEEDS[SPEEDS.indexOf(cursor.speed) + (key ? 1 : -1)]),
    ],
    ...JUMPS.map(([keys, kind]) => [keys, `Next, previous ${kind}`, (key) => jump(kind, key > 0)]),
  ];
  const controls = h("div.transport", play, speed, position, follow, extra, jumps);
  return {
    element: h("section.timeline", { "aria-label": "Timeline" }, track, controls),
    draw,
    keys,
  };
}

function percent(steps, game) {
  return `${(100 * steps) / Math.max(game.last, 1)}%`;
}

/** A band ends with a win, a restart of the whole game, or the last step. */
function bands(game) {
  return game.levels.map(([start, level, levels], place) => {
    const [end, next] = game.levels[place + 1] ?? [game.last, level];
    const baseline = game.baselines?.[level];
    const title = [
      levels && level >= levels ? "After the win" : `Level ${level + 1}`,
      ` · ${plural(end - start, "action")}`,
      baseline ? `, baseline ${baseline}` : "",
      next < level ? ", then a full restart" : "",
    ].join("");
    const style = { left: percent(start, game), width: percent(end - start, game) };
    return end > start && h("div.band", { style, title, class: next > level && "won" }, title);
  });
}

function ticks(game) {
  const x = (index) => Math.round((RESOLUTION * index) / Math.max(game.last, 1));
  const row = (kind, top, bottom) => {
    const places = [...new Set(game.marks[kind].map(x))];
    return svg("path", { class: kind, d: places.map((x) => `M${x} ${top}V${bottom}`).join("") });
  };
  const crowded = game.last > RESOLUTION / 2;
  const explored = game.actors.map(([start, by], place) => {
    const end = game.actors[place + 1]?.[0] ?? game.last + 1;
    return by === "explorer" ? `M${x(start - 1)} 17H${x(end - 1)}` : "";
  });
  return svg(
    "svg",
    { viewBox: `0 0 ${RESOLUTION} 18`, preserveAspectRatio: "none", class: crowded && "crowded" },
    svg("path.explored", { d: explored.join("") }),
    row("held", 11, 15),
    row("miss", 6, crowded ? 10 : 15),
    row("death", 1, 15),
    row("reset", 7, 15),
    row("restart", 1, 15),
    row("steered", 0, 6),
  );
}

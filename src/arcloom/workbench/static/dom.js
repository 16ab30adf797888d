// Builds elements. A string always becomes text, so nothing that a model wrote can be markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.tag.won", {href, onclick}, ...children)`. The attributes may be left out. */
export function h(selector, ...content) {
  return build((tag) => document.createElement(tag), selector, content);
}

export function svg(selector, ...content) {
  return build((tag) => document.createElementNS(SVG, tag), selector, content);
}

/** Children may be nested in arrays. Those that are false, empty or missing are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** Fills `element` only when `data` has changed, so that polling disturbs no selection or focus. */
export function refill(element, data, render) {
  const fingerprint = JSON.stringify(data);
  if (element.fingerprint === fingerprint) return;
  element.fingerprint = fingerprint;
  fill(element, render(data));
}

export function empty(title, ...advice) {
  return h(
    "div.empty",
    h("h2", title),
    advice.map((line) => h("p", line)),
  );
}

export function field(label, control, note) {
  return h("label.field", h("span", label), control, note && h("small", note));
}

/** Each option is a value, or `[value, label]`. */
export function select(attributes, options, chosen) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const items = pairs.map(([value, label]) => {
    const item = h("option", { selected: value === chosen }, label);
    item.value = value;
    return item;
  });
  return h("select", attributes, items);
}

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name === "class") classes.push(...present([value]));
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  if (classes.length) element.setAttribute("class", classes.join(" "));
  return fill(element, content);
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

// Building blocks of the views. Users' text only ever enters the page as a text node.

const BATCH = 40;
const SHOWN_DESCRIPTIONS = 2;
const QUOTE_CONTEXT = 220;

// As in make("a.name", {href}, "Ada"). Children that are null or false are left out.
function make(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const byId = (id) => document.getElementById(id);
const isolated = (text) => make("bdi", {}, text);
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const separated = (items, separator) =>
  items.flatMap((item, at) => (at ? [separator, item] : [item]));
const button = (text, onclick, attributes = {}) =>
  make("button", { type: "button", onclick, ...attributes }, text);

const labelStyles = new Map(index.label_styles);
const hued = (label) => ({ style: labelStyles.get(label) ?? "--hue:0;--chroma:0" });
const labelTag = (label) => make("span.label.hued", hued(label), isolated(label));

// Every view has an address, so the browser's Back button and bookmarks work.
const address = (parameters) => `#${new URLSearchParams(parameters)}`;
const entryAddress = (entry) => address({ entity: entry.number });
const placeAddress = ({ doc, chain }, at) => address({ doc: doc.number, chain, at });

const entryLink = (entry) =>
  make("a.name.hued", { href: entryAddress(entry), ...hued(entry.label) }, isolated(entry.name));
const claimLink = (claim, text = claim.text) =>
  make("a.claim", { href: placeAddress(claim.appearance, claim.at) }, isolated(text));
const titleOf = (doc) => doc.title || doc.opening || doc.id;

// Links to the commonest of some groups of descriptions, for where there is room for a line.
function describeBriefly(groups) {
  const telling = groups.filter(([{ kind }]) => kind !== "age" && kind !== "alias");
  return separated(
    telling.slice(0, SHOWN_DESCRIPTIONS).map(([claim]) => claimLink(claim)),
    "; ",
  );
}

// A list that draws its items a batch at a time.
function longList(selector, items, draw, batch = BATCH) {
  const list = make(selector, {});
  const more = button("", () => extend(BATCH).querySelector("a").focus(), { class: "more" });
  const extend = (count) => {
    const drawn = items.slice(list.children.length, list.children.length + count).map(draw);
    list.append(...drawn);
    more.textContent = `${number(items.length - list.children.length)} more`;
    more.hidden = list.children.length === items.length;
    return drawn[0];
  };
  extend(batch);
  return make("div", {}, list, more);
}

// The sentence around some bounds, with a link to its place in the document.
function quote(doc, [start, end], href) {
  const { text } = doc.content;
  const [from, to] = doc.sentenceAround([start, end]);
  let before = text.slice(Math.max(from, start - QUOTE_CONTEXT), start);
  let after = text.slice(end, Math.min(to, end + QUOTE_CONTEXT));
  if (start - before.length > from) before = `…${before.slice(before.indexOf(" ") + 1)}`;
  if (end + after.length < to) after = `${after.replace(/ \S*$/, "")}…`;
  const marked = make("mark", {}, text.slice(start, end));
  const source = make("a", { href }, isolated(titleOf(doc)));
  return make(
    "li.quote",
    {},
    make("blockquote", { dir: "auto" }, before, marked, after),
    make("cite", {}, source, doc.date && isolated(` · ${doc.date}`)),
  );
}

const quoteClaim = ({ appearance, at }) => quote(appearance.doc, at, placeAddress(appearance, at));

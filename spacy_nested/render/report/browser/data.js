// The stored documents, and the directory of entities that is gathered from their summaries.
// Offsets count UTF-16 units, and bounds are [start, end].

const parse = (script) => JSON.parse(script.textContent);
const stored = (name) => document.querySelectorAll(`script[data-holds=${name}]`);
const index = parse(stored("index")[0]);

class StoredDocument {
  #content;

  constructor(script, number) {
    Object.assign(this, parse(script), { script, number });
  }

  // The text, its sentences, pages and chains. Most documents are never opened, so it waits.
  get content() {
    return (this.#content ??= parse(this.script.nextElementSibling));
  }

  async picture(page) {
    const packed = parse(this.script.nextElementSibling.nextElementSibling)[page];
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(unpacked).text();
  }

  pageAt(offset) {
    return Math.min(lastAtOrBefore(this.content.page_edges, offset), this.pageCount - 1);
  }

  get pageCount() {
    return this.content.page_edges.length - 1;
  }

  sentenceAround([start, end]) {
    const { sentence_starts: starts, text } = this.content;
    const next = lastAtOrBefore(starts, end - 1) + 1;
    const [from, to] = [starts[lastAtOrBefore(starts, start)], starts[next] ?? text.length];
    const [before, after] = [text.slice(from, start), text.slice(end, to)];
    return [start - before.trimStart().length, end + after.trimEnd().length];
  }
}

function lastAtOrBefore(ascending, value) {
  let [low, high] = [0, ascending.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

// For search and for telling equal phrases: no case, accents or differences in white space.
const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replaceAll("’", "'");

// Lists of the items with equal keys, the longest first.
const commonestFirst = (items, keyOf) =>
  [...Map.groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);

const groupDescriptions = (claims) =>
  commonestFirst(claims, ({ text }) => fold(text).replace(/^(the|an?) /, ""));

// One person, organization or place of the whole input. An appearance is its chain in one document.
class Entry {
  appearances = [];
  mentions = 0;
  // The claims that give another entry a role here.
  posts = [];
  #searched;

  constructor([name, label], number) {
    Object.assign(this, { name, label, number });
  }

  // Each of these is a list of groups of equal claims.
  get aliases() {
    const names = this.appearances.flatMap((each) => each.names);
    return commonestFirst(
      names.filter(({ text }) => text !== this.name),
      ({ text }) => text,
    );
  }

  get descriptions() {
    return groupDescriptions(this.appearances.flatMap((each) => each.descriptions));
  }

  // Its names, and its names with its descriptions.
  get searched() {
    const texts = (field) =>
      this.appearances.flatMap((each) => each[field]).map(({ text }) => text);
    const joined = (...fields) => fold([...new Set(fields.flatMap(texts)), this.name].join(" "));
    return (this.#searched ??= { names: joined("names"), all: joined("names", "descriptions") });
  }
}

const documents = [...stored("summary")].map(
  (script, number) => new StoredDocument(script, number),
);
const entries = index.entities.map((each, number) => new Entry(each, number));

for (const doc of documents) {
  for (const [chain, appearance] of doc.named.entries()) {
    const entry = entries[index.entity_of_key[appearance.key]];
    Object.assign(appearance, { doc, chain, entry });
    entry.appearances.push(appearance);
    entry.mentions += appearance.mentions;
  }
  for (const appearance of doc.named) {
    for (const claim of [...appearance.names, ...appearance.descriptions]) {
      claim.appearance = appearance;
      if (claim.role) doc.named[claim.organization_chain]?.entry.posts.push(claim);
    }
  }
}
for (const entry of entries) entry.documents = new Set(entry.appearances.map(({ doc }) => doc));

const byMentions = (a, b) => b.mentions - a.mentions;
const ranked = entries.toSorted(byMentions);

// The report opens on people, organizations and places, or on everything if it has none of those.
const isMainLabel = (label) => !index.main_labels.length || index.main_labels.includes(label);

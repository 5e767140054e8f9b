// The list of names or of documents, with the search and the filter by label.

const SHOWN_NAMES = 4;

const labels = commonestFirst(ranked, ({ label }) => label).map(([{ label }]) => label);
const chips = labels
  .sort((a, b) => isMainLabel(b) - isMainLabel(a))
  .map((label) => {
    const checkbox = make("input", { type: "checkbox", autocomplete: "off" });
    checkbox.checked = isMainLabel(label);
    const count = make("small", {});
    byId("labels").append(make("label.hued", hued(label), checkbox, isolated(label), " ", count));
    return { label, checkbox, count };
  });
const entriesByName = Map.groupBy(entries, ({ name }) => name);
let listed = entries.length ? "names" : "documents";

function entryCard(entry) {
  const aliases = entry.aliases.slice(0, SHOWN_NAMES).map(([claim]) => claimLink(claim));
  const described = describeBriefly(entry.descriptions);
  // People who are known by one name are not joined, so their documents tell them apart.
  const namesakes = entriesByName.get(entry.name).filter(({ label }) => label === entry.label);
  return make(
    "li.card.hued",
    { ...hued(entry.label), "data-address": entryAddress(entry) },
    make(
      "h3",
      {},
      make("a", { href: entryAddress(entry) }, isolated(entry.name)),
      labelTag(entry.label),
    ),
    make("span.count", { title: describeCounts(entry) }, number(entry.mentions)),
    described.length > 0 && make("p.described", {}, described),
    aliases.length > 0 && make("p.aliases", {}, "Also ", separated(aliases, ", ")),
    namesakes.length > 1 &&
      make("p.aliases", {}, "In ", isolated(titleOf(entry.appearances[0].doc))),
  );
}

const describeCounts = (entry) =>
  `${counted(entry.mentions, "mention")} in ${counted(entry.documents.size, "document")}`;

const mainNames = (doc) =>
  doc.named.filter(({ entry }) => isMainLabel(entry.label)).sort(byMentions);

function documentCard({ doc, at }) {
  const href = address({ doc: doc.number, ...(at && { at }) });
  const names = mainNames(doc)
    .slice(0, SHOWN_NAMES)
    .map(({ entry }) => isolated(entry.name));
  return make(
    "li.card",
    { "data-address": address({ doc: doc.number }) },
    make("h3", {}, make("a", { href }, isolated(titleOf(doc)))),
    at ? quote(doc, at, href).firstChild : make("p", {}, separated(names, ", ")),
    make("p.aliases", {}, separated([doc.date, doc.id].filter(Boolean).map(isolated), " · ")),
  );
}

// Every word of the query must occur. A match in a name comes before one in a description.
function findEntries(query) {
  if (!query) return ranked;
  const words = fold(query).split(" ");
  const holds = (text) => words.every((word) => text.includes(word));
  const found = ranked.filter(({ searched }) => holds(searched.all));
  return found.sort((a, b) => holds(b.searched.names) - holds(a.searched.names));
}

// The query is a phrase here, so that its place can be shown.
function findDocuments(query) {
  if (!query) return documents.map((doc) => ({ doc }));
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const phrase = new RegExp(literal.replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]"), "iu");
  return documents.flatMap((doc) => {
    const match = phrase.exec(doc.content.text);
    if (match) return { doc, at: [match.index, match.index + match[0].length] };
    return [doc.title, doc.id].some((text) => phrase.test(text)) ? { doc } : [];
  });
}

function drawDirectory() {
  const query = byId("search").value.trim();
  const [matching, foundDocuments] = [findEntries(query), findDocuments(query)];
  const byLabel = Map.groupBy(matching, ({ label }) => label);
  for (const { label, count } of chips) count.textContent = number(byLabel.get(label)?.length ?? 0);
  const ticked = new Set(
    chips.filter(({ checkbox }) => checkbox.checked).map(({ label }) => label),
  );
  const foundEntries = matching.filter(({ label }) => ticked.has(label));

  const lists = { names: [foundEntries, entryCard], documents: [foundDocuments, documentCard] };
  for (const [name, [items]] of Object.entries(lists)) {
    byId(`list-${name}`).ariaPressed = name === listed;
    byId(`list-${name}`).lastChild.textContent = number(items.length);
  }
  const [items, draw] = lists[listed];
  byId("labels").hidden = listed !== "names";
  byId("notice").textContent = items.length ? "" : explainEmptyList(query, matching.length);
  byId("results").replaceChildren(longList("ol", items, draw));
  byId("directory").scrollTop = 0;
  markCurrentCard();
}

function explainEmptyList(query, hidden) {
  if (listed === "names" && hidden) return `Tick more labels to see ${counted(hidden, "name")}.`;
  return query ? `No ${listed} match.` : `No ${listed} were found.`;
}

function markCurrentCard() {
  for (const card of byId("results").querySelectorAll(".card")) {
    card.ariaCurrent = card.dataset.address === byId("detail").dataset.address;
  }
}

// Moves from the search box through the cards, and back.
function focusCard(step) {
  const links = [byId("search"), ...byId("results").querySelectorAll("h3 a, .more:not([hidden])")];
  const focused = document.activeElement;
  links[links.indexOf(focused.closest(".card")?.querySelector("a") ?? focused) + step]?.focus();
}

byId("search").addEventListener("input", drawDirectory);
byId("labels").addEventListener("input", drawDirectory);
for (const name of ["names", "documents"]) {
  byId(`list-${name}`).addEventListener("click", () => {
    listed = name;
    drawDirectory();
  });
}

// All that the input says about one entry, with the sentence behind each claim.

const SHOWN_ITEMS = 8;
const KIND_NAMES = new Map([["copula", "statement"]]);

function section(title, items, selector, draw, batch = SHOWN_ITEMS) {
  return (
    items.length > 0 &&
    make("section", {}, make("h3", {}, title), longList(selector, items, draw, batch))
  );
}

// Equal claims, with one sentence showing and the others a click away.
function drawDescription(claims) {
  const [first] = claims;
  const post = claims.find((claim) => claim.organization) ?? claims.find((claim) => claim.role);
  const kind = KIND_NAMES.get(first.kind) ?? first.kind;
  const facts = kind ? [isolated(kind)] : [];
  if (post?.role && post.role !== post.text)
    facts.push(make("span", {}, "role: ", isolated(post.role)));
  if (post?.organization) {
    const entry = post.appearance.doc.named[post.organization_chain]?.entry;
    facts.push(
      make("span", {}, "organization: ", entry ? entryLink(entry) : isolated(post.organization)),
    );
  }
  return make(
    "li",
    {},
    make("h4", {}, claimLink(first)),
    make("p.facts", {}, separated(facts, " · ")),
    longList("ul", claims, quoteClaim, 1),
  );
}

// Who holds a role here, by entry.
function drawHolder(claims) {
  const roles = commonestFirst(claims, ({ role }) => fold(role));
  const links = roles.map(([claim]) => claimLink(claim, claim.role));
  return make("li", {}, entryLink(claims[0].appearance.entry), " ", separated(links, ", "));
}

// Other entries, by the number of documents that they share with this one.
function findCompany(entry) {
  const others = [...entry.documents].flatMap((doc) => [
    ...new Set(doc.named.map((each) => each.entry)),
  ]);
  const shown = others.filter((other) => other !== entry && isMainLabel(other.label));
  const groups = commonestFirst(shown.sort(byMentions), (other) => other);
  return groups.map(({ 0: other, length }) => ({ other, shared: length }));
}

function drawCompany({ other, shared }) {
  const title = `${counted(shared, "document")} in common`;
  return make(
    "li",
    {},
    entryLink(other),
    shared > 1 && make("small", { title }, ` ${number(shared)}`),
  );
}

function drawAppearance(appearance) {
  const drawn = quoteClaim(appearance.names[0]);
  drawn.lastChild.append(` · ${counted(appearance.mentions, "mention")}`);
  return drawn;
}

function drawProfile(entry) {
  const aliases = entry.aliases.map(([claim]) => claimLink(claim));
  const holders = commonestFirst(entry.posts, ({ appearance }) => appearance.entry);
  const appearances = entry.appearances.toSorted(byMentions);
  return make(
    "article.profile.hued",
    hued(entry.label),
    make(
      "header",
      {},
      make("p.facts", {}, labelTag(entry.label), " ", describeCounts(entry)),
      make("h2", {}, isolated(entry.name)),
      aliases.length > 0 && make("p.aliases", {}, "Also called ", separated(aliases, ", ")),
    ),
    section("Described as", entry.descriptions, "ul.descriptions", drawDescription),
    section("Who has a role here", holders, "ul.holders", drawHolder),
    section("Appears with", findCompany(entry), "ul.inline", drawCompany, 2 * SHOWN_ITEMS),
    section("In the documents", appearances, "ul", drawAppearance),
    make(
      "footer",
      {},
      "A model found these names and descriptions, and can be wrong. Read the sentence before you rely on one.",
      !documents[0].has_coreference &&
        " No coreference was run, so only equal names are joined, and pronouns are not counted.",
    ),
  );
}

// One page of a document: as text in which a chain can be lit, or as a picture of nested boxes.
// A mention is [anchor, ...parts], and its anchor, the name or the head, is what can be chosen.

let showsBoxes = false;

function nearestMention(mentions, [from, to]) {
  const gap = ([[start, end]]) => Math.max(start - to, from - end);
  return mentions.reduce((best, each, at) => (gap(each) < gap(mentions[best]) ? at : best), 0);
}

class Reader {
  chain = null;

  // `at` gives the bounds of a claim, whose sentence is marked.
  constructor(doc, { page, chain, at }) {
    this.doc = doc;
    this.at = at;
    this.page = at ? doc.pageAt(at[0]) : Math.max(0, Math.min(page || 0, doc.pageCount - 1));
    this.body = make("div", {});
    this.bar = make("div.chain", {
      role: "region",
      "aria-label": "Chosen entity",
      "aria-live": "polite",
    });
    this.views = [false, true].map((boxes) =>
      button(boxes ? "Boxes" : "Text", () => this.switchView(boxes)),
    );
    this.element = make("article.reader", {}, this.drawHeader(), this.body, this.bar);
    const mentions = doc.content.chains[chain]?.mentions;
    if (mentions) Object.assign(this, { chain, position: at ? nearestMention(mentions, at) : 0 });
    this.switchView(showsBoxes && !at);
  }

  drawHeader() {
    const { doc } = this;
    const drawName = ({ entry, chain, mentions }) => {
      const href = placeAddress({ doc, chain }, doc.named[chain].names[0].at);
      const link = make("a.name.hued", { href, ...hued(entry.label) }, isolated(entry.name));
      return make("li", {}, link, make("small", {}, ` ${number(mentions)}`));
    };
    const source = [doc.id, doc.date, titleOf(doc)].filter(Boolean).map(isolated);
    return [
      make(
        "div.source",
        {},
        make("p.facts", {}, separated(source, " · ")),
        make("div.switch", { role: "group", "aria-label": "View" }, this.views),
      ),
      make(
        "header",
        {},
        doc.title && make("h2", {}, isolated(doc.title)),
        longList("ul.inline", mainNames(doc), drawName, SHOWN_ITEMS),
      ),
    ];
  }

  switchView(boxes) {
    showsBoxes = boxes;
    for (const [number, view] of this.views.entries()) view.ariaPressed = number === +boxes;
    this.element.classList.toggle("boxes", boxes);
    this.segments = [];
    this.body.replaceChildren(boxes ? this.drawPicture() : this.drawText(), this.drawPager());
    this.light();
  }

  drawPager() {
    const { doc, page } = this;
    const link = (text, to) =>
      to >= 0 &&
      to < doc.pageCount &&
      make("a", { href: address({ doc: doc.number, page: to }) }, text);
    const position = make("span", {}, `Page ${page + 1} of ${doc.pageCount}`);
    const parts = [link("Previous page", page - 1), position, link("Next page", page + 1)];
    return make("p.pager", {}, doc.pageCount > 1 && parts);
  }

  drawPicture() {
    const holder = make("div", {});
    this.doc.picture(this.page).then((html) => {
      holder.innerHTML = html;
      // A picture chose its hues before the other documents' labels were known.
      for (const chip of holder.querySelectorAll(".chip")) {
        const style = labelStyles.get(chip.querySelector("bdi").textContent);
        const boxes = holder.querySelectorAll(`[data-label="${chip.firstChild.value}"]`);
        if (style) for (const each of [chip, ...boxes]) each.style.cssText += style;
      }
      activateSpacyNestedFigure(holder.firstChild);
    });
    return holder;
  }

  // Cuts the page at every edge. A segment knows the mentions that cover it, and is a button for
  // the one with the shortest anchor.
  cutSegments(marked) {
    const { page_edges: edges, chains } = this.doc.content;
    const [first, last] = edges.slice(this.page);
    const mentions = chains.flatMap(({ mentions }, chain) =>
      mentions.flatMap(([anchor, ...parts], position) =>
        parts[0][0] < last && first < parts.at(-1)[1] ? { chain, position, anchor, parts } : [],
      ),
    );
    const offsets = [
      ...marked,
      ...mentions.flatMap(({ anchor, parts }) => [anchor, ...parts]),
    ].flat();
    const inside = offsets.filter((offset) => first < offset && offset < last);
    const cuts = [...new Set([first, ...inside, last])].sort((a, b) => a - b);
    const segments = cuts.slice(1).map((end, at) => ({ start: cuts[at], end, covering: [] }));
    const within = ([start, end]) =>
      segments.slice(lastAtOrBefore(cuts, start), lastAtOrBefore(cuts, end));
    const length = ({ anchor }) => anchor[1] - anchor[0];
    for (const mention of mentions.sort((a, b) => length(b) - length(a))) {
      for (const segment of mention.parts.flatMap(within)) {
        segment.covering.push(mention);
        if (mention.anchor[0] <= segment.start && segment.end <= mention.anchor[1])
          segment.owner = mention;
      }
    }
    return segments;
  }

  drawText() {
    const { doc, at } = this;
    const sentence = at && doc.sentenceAround(at);
    const text = make("div.prose", { dir: "auto" });
    const cited = make("mark.cited", {});
    const reached = new Set();
    this.segments = this.cutSegments(at ? [at, sentence] : []);
    for (const segment of this.segments) {
      const { start, end, owner } = segment;
      const isIn = (bounds) => at && bounds[0] <= start && end <= bounds[1];
      const words = doc.content.text.slice(start, end).replace(/\n\s*\n/g, "\n\n");
      const element = (segment.element = make(isIn(at) ? "strong" : "span", {}, words));
      if (owner) {
        const label = doc.named[owner.chain]?.entry.label ?? doc.content.chains[owner.chain].label;
        element.classList.add("anchor", "hued");
        element.classList.toggle("named", owner.chain in doc.named && isMainLabel(label));
        element.style.cssText = hued(label).style;
        element.onclick = () => this.choose(owner.chain, owner.position);
        if (!reached.has(owner)) Object.assign(element, { role: "button", tabIndex: 0 });
        reached.add(owner);
      }
      if (isIn(sentence) && !cited.parentNode) text.append(cited);
      (isIn(sentence) ? cited : text).append(element);
    }
    return text;
  }

  choose(chain, position) {
    Object.assign(this, { chain, position });
    this.light();
  }

  // Goes to the next or the previous mention of the lit chain, on whichever page it is.
  step(by) {
    if (this.chain === null || showsBoxes) return;
    const { mentions } = this.doc.content.chains[this.chain];
    this.position = (this.position + by + mentions.length) % mentions.length;
    const page = this.doc.pageAt(mentions[this.position][0][0]);
    if (page === this.page) this.light();
    else Object.assign(this, { page, at: null }).switchView(false);
    const current =
      this.element.querySelector(".current.anchor") ?? this.element.querySelector(".current");
    current?.scrollIntoView({ block: "center" });
    if (!this.bar.contains(document.activeElement)) current?.focus();
  }

  light() {
    for (const { element, covering } of this.segments) {
      const own = covering.filter(({ chain }) => chain === this.chain);
      element.classList.toggle("lit", own.length > 0);
      element.classList.toggle(
        "current",
        own.some(({ position }) => position === this.position),
      );
    }
    this.bar.hidden = this.chain === null || showsBoxes;
    if (this.bar.hidden) return;
    const { mentions, label } = this.doc.content.chains[this.chain];
    // The buttons are kept while the chain is the same, and with them the keyboard's focus.
    if (this.chainInBar !== this.chain) this.drawBar(label, mentions);
    this.bar.querySelector("output").value = `${this.position + 1} of ${mentions.length}`;
  }

  drawBar(ownLabel, [[, ...parts]]) {
    const appearance = this.doc.named[this.chain];
    const label = appearance?.entry.label ?? ownLabel;
    const words = parts.map((part) => this.doc.content.text.slice(...part)).join(" … ");
    this.chainInBar = this.chain;
    this.element.style.cssText = hued(label).style.replaceAll("--", "--lit-");
    this.bar.replaceChildren(
      make(
        "p",
        {},
        appearance ? entryLink(appearance.entry) : isolated(words),
        labelTag(label),
        appearance && describeBriefly(groupDescriptions(appearance.descriptions)),
      ),
      button("‹", () => this.step(-1), {
        "aria-label": "Previous mention",
        title: "Previous mention (P)",
      }),
      make("output", {}),
      button("›", () => this.step(1), { "aria-label": "Next mention", title: "Next mention (N)" }),
      button("×", () => this.choose(null), { "aria-label": "Clear", title: "Clear (Esc)" }),
    );
  }
}

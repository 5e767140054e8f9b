// Showing what the address names, and the keys.

let reader = null;
// The last profile stays as it was left, for coming back to it from one of its sentences.
let profile = {};

function showAddress({ takeFocus }) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const integer = (name) => parseInt(parameters.get(name));
  let [doc, entry] = [documents[integer("doc")], entries[integer("entity")]];
  // A narrow screen has room for one pane.
  document.body.classList.toggle("on-detail", Boolean(doc || entry));
  if (!doc && !entry) {
    if (documents.length > 1) entry = ranked.find(({ label }) => isMainLabel(label));
    if (!entry) [doc] = documents;
  }
  const [start, end] = (parameters.get("at") ?? "").split(",").map((offset) => parseInt(offset));
  const at = start >= 0 && start < end ? [start, end] : null;
  reader = doc ? new Reader(doc, { page: integer("page"), chain: integer("chain"), at }) : null;

  const detail = byId("detail");
  const back = make("a.back", { href: "#" }, "‹ Directory");
  if (profile.element?.isConnected)
    Object.assign(profile, { top: detail.scrollTop, link: document.activeElement });
  if (entry && entry !== profile.entry) profile = { entry, element: drawProfile(entry), top: 0 };
  detail.replaceChildren(back, reader?.element ?? profile.element ?? "");
  detail.dataset.address = doc ? address({ doc: doc.number }) : entry && entryAddress(entry);
  detail.scrollTop = reader ? 0 : profile.top;
  document.title = ["Who is who", doc ? titleOf(doc) : entry?.name].filter(Boolean).join(": ");
  markCurrentCard();
  const cited = detail.querySelector(".cited");
  cited?.setAttribute("tabindex", -1);
  cited?.scrollIntoView({ block: "center" });
  const left = profile.element?.contains(profile.link ?? null) && !reader ? profile.link : null;
  if (takeFocus) (cited ?? left ?? detail).focus({ preventScroll: true });
}

function focusSearch() {
  byId("search").focus();
  byId("search").select();
}

function focusDirectory() {
  document.body.classList.remove("on-detail");
  (byId("results").querySelector("[aria-current=true] a") ?? byId("search")).focus();
}

// Returns what a key does where the focus is, if anything.
function actionOf({ key, target }) {
  const inSearch = target === byId("search");
  if (inSearch || byId("results").contains(target)) {
    if (key === "ArrowDown" || key === "ArrowUp")
      return () => focusCard(key === "ArrowUp" ? -1 : 1);
  }
  if (inSearch) return key === "Enter" && (() => byId("results").querySelector("h3 a")?.click());
  if (key === "/") return focusSearch;
  if (key === "n" || key === "p") return () => reader?.step(key === "n" ? 1 : -1);
  if (key === "Escape")
    return reader && !reader.bar.hidden ? () => reader.choose(null) : focusDirectory;
  return (key === "Enter" || key === " ") && target.matches(".anchor") && (() => target.click());
}

document.addEventListener("keydown", (event) => {
  const action =
    !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
// A link to the address that is already shown fires no `hashchange`.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")?.href === location.href) showAddress({ takeFocus: true });
});
window.addEventListener("hashchange", () => showAddress({ takeFocus: true }));
byId("search").addEventListener("input", () => document.body.classList.remove("on-detail"));

byId("totals").textContent =
  `${counted(entries.length, "name")} in ${counted(documents.length, "document")}`;
drawDirectory();
showAddress({ takeFocus: false });

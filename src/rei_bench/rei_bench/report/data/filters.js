// Shows the controls above the list: the menus, the search box, the active filters and the count of each verdict.

const TYPING_PAUSE_MS = 200;

/** Builds the controls. `onChange` receives the changed part of the state, and whether the user is still typing one search. */
function buildFilters(store, currentState, onChange) {
  for (const [key, { label, menu, choices }] of store.filters) {
    if (!menu) continue;
    const options = [["", "any"], ...choices].map(([value, name]) => make("option", { value }, name));
    const select = make("select", { id: `filter-${key}` }, options);
    select.addEventListener("change", () => onChange({ filters: withFilters(currentState().filters, { [key]: select.value }) }));
    byId("menus").append(make("div", {}, make("label", { for: select.id }, label), select));
  }
  let timer;
  const search = () => {
    clearTimeout(timer);
    const { text, listing, episode } = currentState();
    if (listing && byId("search").value !== text) onChange({ text: byId("search").value }, text !== "" && episode === undefined);
  };
  byId("search").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  });
  byId("search").addEventListener("keydown", (event) => event.key === "Enter" && search());
  byId("search").addEventListener("blur", search);
  byId("filters").open = isWide();
}

/** Sets the controls to match the state, and lists each active filter as a link that removes it. */
function showFilters(state, store) {
  const { filters, text } = state;
  for (const [key, { menu }] of store.filters) {
    if (menu) byId(`filter-${key}`).value = filters.get(key) ?? "";
  }
  if (byId("search").value !== text) byId("search").value = text;
  const chip = (words, rest) =>
    make("li", {}, make("a", { href: writeAddress(rest, store), "aria-label": `Remove the filter ${words}` }, words, " ×"));
  const chips = [...filters].map(([key, value]) => {
    const { label, choices } = store.filters.get(key);
    return chip(`${label}: ${choices.get(value) ?? quoted(value)}`, { text, filters: withFilters(filters, { [key]: "" }) });
  });
  if (text) chips.push(chip(`Text: ${quoted(text)}`, { filters }));
  if (chips.length > 1) chips.push(make("li", {}, make("a", { href: writeAddress({}, store), class: "plain" }, "Remove all")));
  byId("chips").replaceChildren(...chips);
  showOutcomes(state, store);
}

/** Counts each verdict under all other filters, so that one click leads from a table cell's successes to its failures. */
function showOutcomes({ filters, text }, store) {
  const others = withFilters(filters, { verdict: "" });
  const entries = store.select(others, text);
  const counts = new Map([...store.filters.get("verdict").choices.keys()].map((verdict) => [verdict, 0]));
  for (const { episode } of entries) {
    const verdict = store.get(episode, "verdict");
    counts.set(verdict, counts.get(verdict) + 1);
  }
  const item = (verdict, count) => {
    const href = writeAddress({ text, filters: withFilters(filters, { verdict }) }, store);
    const current = (filters.get("verdict") ?? "") === verdict && "true";
    const name = verdict ? verdictBadge(verdict) : "any outcome";
    return make("li", {}, make("a", { href, "aria-current": current, "data-count": count }, name, ` ${numeral(count)}`));
  };
  const found = [["", entries.length], ...counts].filter(([, count]) => count);
  byId("outcomes").replaceChildren(...found.map(([verdict, count]) => item(verdict, count)));
}

// Holds the episodes that web/packing.py stored, and filters them. In these scripts, `episode` is an index.
// A column lists each distinct value once, so an episode's value is `values[codes[episode]]`.

const SEARCHED = ["id", "goal", "dialogue", "instruction", "detail"];
const CHANGES = new Map([
  ["gained", (own, baseline) => own === "success" && baseline !== "success"],
  ["lost", (own, baseline) => own !== "success" && baseline === "success"],
  ["infrastructure_error", (own, baseline) => [own, baseline].includes("infrastructure_error")],
]);

/** Decodes the page's data, which is JSON that was gzipped and then encoded as base64. */
async function loadStore() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Store(await new Response(stream).json());
}

class Store {
  #columns;
  #pairs;
  #everything;
  #lowerCase = new Map();

  constructor({ columns, filters, pairs }) {
    this.#columns = columns;
    this.#pairs = new Map(pairs.map((one) => [one.baseline, one]));
    this.#everything = columns.id.codes.map((_, episode) => episode);
    const named = (names) => new Map(names.map((name) => [name, name.replaceAll("_", " ")]));
    /** Maps each filter's key to its `label`, whether it has a `menu`, and its `choices` (value to display name). */
    this.filters = new Map([
      ...filters.map(({ key, choices, ...rest }) => [key, { ...rest, choices: new Map(choices) }]),
      ["baseline", { label: "Paired with", choices: new Map(pairs.map((one) => [one.baseline, one.baseline])) }],
      ["change", { label: "Change", choices: named([...CHANGES.keys()]) }],
    ]);
    this.hasSeveralRuns = columns.run.values.length > 1;
  }

  get(episode, key) {
    const { values, codes } = this.#columns[key];
    return values[codes[episode]];
  }

  /** Returns the episodes that have all these values, given as [key, value] pairs. */
  having(wanted) {
    return this.#everything.filter(this.#tester(wanted));
  }

  /** Returns the entries of a list. With a baseline, each is a pair and also has a `partner`. */
  select(filters, text) {
    const { baseline, change, ...own } = Object.fromEntries(filters);
    const [hasValues, hasText] = [this.#tester(Object.entries(own)), this.#searcher(text)];
    const fits = (episode) => hasValues(episode) && hasText(episode);
    if (baseline === undefined) return this.#everything.filter(fits).map((episode) => ({ episode }));
    const { episodes = [], partners } = this.#pairs.get(baseline) ?? {};
    const changed = change === undefined ? () => true : (CHANGES.get(change) ?? (() => false));
    return episodes
      .map((episode, place) => ({ episode, partner: partners[place] }))
      .filter(({ episode, partner }) => fits(episode) && changed(this.get(episode, "verdict"), this.get(partner, "verdict")));
  }

  #tester(wanted) {
    const tests = wanted.map(([key, value]) => [this.#columns[key].codes, this.#columns[key].values.indexOf(value)]);
    return (episode) => tests.every(([codes, code]) => codes[episode] === code);
  }

  /** Returns a test for episodes that contain the text. It searches each distinct text once, however many episodes share it. */
  #searcher(text) {
    const sought = text.trim().toLowerCase();
    if (!sought) return () => true;
    const columns = SEARCHED.map((key) => {
      const { values, codes } = this.#columns[key];
      if (!this.#lowerCase.has(key)) {
        const plain = (value) => (key === "dialogue" ? value.map(([, words]) => words).join("\n") : value);
        this.#lowerCase.set(key, values.map((value) => plain(value).toLowerCase()));
      }
      return [codes, this.#lowerCase.get(key).map((value) => value.includes(sought))];
    });
    return (episode) => columns.some(([codes, hits]) => hits[codes[episode]]);
  }
}

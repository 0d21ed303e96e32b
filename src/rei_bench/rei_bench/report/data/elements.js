// Builds DOM elements. No script of the page sets innerHTML, so text from a run can never become markup.

const byId = (id) => document.getElementById(id);
const numeral = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Returns a new element. Attributes and children that are false, null or undefined are left out. */
function make(tag, attributes, ...children) {
  const given = (value) => value !== false && value != null;
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (given(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(given));
  return element;
}

/** Returns a label for a verdict. It has a symbol, so that verdicts can be told apart without colour. */
function verdictBadge(verdict, text = verdict.replaceAll("_", " ")) {
  const signs = { success: "✓", object_omission: "○", execution_error: "✗", infrastructure_error: "†" };
  return make("b", { class: `verdict ${verdict}` }, make("span", { "aria-hidden": "true" }, `${signs[verdict]} `), text);
}


// Elements and lists. Nothing here knows what a test is.

// el is the only way in which text enters the page, and it never parses markup.
function el(selector, ...children) {
  const [tag, className] = selector.split(".");
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) {
    if (typeof child === "string" || child instanceof Node) node.append(child);
    else if (child) for (const name in child) node.setAttribute(name, child[name]);
  }
  return node;
}

const number = n => n.toLocaleString("en-US");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const duration = ms => ms === undefined ? "" : ms < 60000 ? `${(ms / 1000).toFixed(2)} s` : `${(ms / 60000).toFixed(1)} min`;
const faint = text => text && el("span.faint", text);
const tag = text => text && el("span.tag", text);
const line = (...parts) => el("div.line", ...parts);
const mark = (word, text = word) => el("span.mark", {"data-is": word}, text);
const fields = pairs => el("dl", Object.entries(pairs).flatMap(([name, value]) => value ? [el("dt", name), el("dd", value)] : []));
// prose shows what stands in backticks as code.
const prose = text => text && el("span.prose", text.split(/`([^`\n]+)`/).map((part, i) => i % 2 ? el("code", part) : part));

function copyable(command) {
  const code = el("code", command), button = el("button", {"aria-live": "polite"}, "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
  };
  button.onblur = () => button.textContent = "Copy";
  return el("div.command", code, button);
}

function bar(parts) {
  return el("div.bar", {"aria-hidden": true}, parts.map(([share, outcome]) => {
    const part = el("i", outcome && {"data-is": outcome});
    part.style.width = `${100 * share}%`;
    return part;
  }));
}

let printing = false;

// paged draws one page of items at a time, which bounds the document's size.
// Paper has no next page, so it gets the first `printed` rows, and says how many there are.
// draw is also given the item before it on the page. turned is told the number of a new page, as an address holds it.
function paged(items, draw, {size = 10, printed = 1000, counted = false, turned} = {}) {
  let page = 0;
  const rows = el("div.rows"), status = el("span", {role: "status"});
  const turn = (label, step) => {
    const button = el("button", label);
    button.onclick = () => {
      if (button.getAttribute("aria-disabled") === "true") return;
      list.show(items, (page + step) * size);
      if (list.getBoundingClientRect().top < innerHeight / 10) list.scrollIntoView();
      turned?.(list.pageNumber());
    };
    return button;
  };
  const previous = turn("Previous", -1), next = turn("Next", 1);
  const pager = el("div.pager", status, previous, next), list = el("div.list", rows, pager);
  list.show = (shown = items, at = page * size) => {
    items = shown;
    page = Math.floor(Math.max(0, Math.min(at, items.length - 1)) / size);
    const from = printing ? 0 : page * size, to = Math.min(items.length, from + (printing ? printed : size));
    rows.replaceChildren();
    items.slice(from, to).forEach((item, i, drawn) => rows.append(...[draw(item, drawn[i - 1])].flat()));
    status.textContent = items.length ? `${number(from + 1)}–${number(to)} of ${number(items.length)}` : "Nothing matches.";
    previous.setAttribute("aria-disabled", from === 0);
    next.setAttribute("aria-disabled", to === items.length);
    previous.hidden = next.hidden = to - from === items.length;
    pager.hidden = next.hidden && !counted;
  };
  list.pageNumber = () => page ? String(page + 1) : "";
  list.turnTo = (pageNumber, shown) => list.show(shown, ((parseInt(pageNumber) || 1) - 1) * size);
  list.show();
  return list;
}

// foldedRow fills itself when it is first opened, and then the address names it.
// An open row is not drawn again, so that it is as the reader left it.
function foldedRow(kind, item, {summary, details, addressOf, unfoldedOnPaper}, pageAddress) {
  if (item.open && item.row?.open && !printing) return item.row;
  const head = el("summary", summary(item)), row = el("details.row", {id: `${kind}-${item.index}`}, head);
  const fill = () => row.open && row.children.length === 1 && row.append(fields(details(item)));
  row.open = item.open || printing && unfoldedOnPaper;
  fill();
  row.ontoggle = fill;
  head.onclick = () => {
    item.open = !row.open;
    address.change(item.open ? addressOf(item) : pageAddress(), {step: false});
  };
  if (!printing) item.row = row;
  return row;
}

// filterMenu offers the values that items have. order ranks those that it names.
function filterMenu(name, values, order) {
  const options = distinct(values).sort((a, b) => order.indexOf(a) - order.indexOf(b)).map(value => el("option", {value}, value));
  const select = el("select", {name, "aria-label": name}, el("option", {value: ""}, `Any ${name}`), options);
  select.hidden = !options.length;
  return select;
}

// setControl keeps a filter that no item of this run has, so that its link does not show everything.
function setControl(control, value) {
  if (value && control.options && ![...control.options].some(option => option.value === value)) {
    control.append(el("option", {value}, value));
    control.hidden = false;
  }
  control.value = value;
}

// missingAbove returns the ancestors of an item that the rows down to the previous one do not show, the highest first.
// A filter or the start of a page may have left them out, and the item would then seem to stand under another's parent.
function missingAbove(item, previous, above) {
  const longest = 8; // As deep as rows are indented.
  const lineage = start => {
    const all = [];
    for (let next = start; next && all.length <= longest; next = above(next)) all.push(next);
    return all;
  };
  const shown = lineage(previous), ancestors = lineage(above(item));
  const nearestShown = ancestors.findIndex(ancestor => shown.includes(ancestor));
  return (nearestShown < 0 ? ancestors : ancestors.slice(0, nearestShown)).reverse();
}

// browse puts a search, filters and a list of rows into a section. It returns a function that shows an address's view.
function browse(kind, items, spec) {
  const {words, filters, order, printed, hint} = spec, size = 25, section = $(`${kind}s`), key = name => `${kind}.${name}`;
  const search = el("input", {type: "search", name: "search", placeholder: hint, "aria-label": `Search ${kind}s`});
  const selects = Object.entries(filters).map(([name, valuesOf]) => filterMenu(name, items.flatMap(valuesOf), order));
  const controls = [search, ...selects], applied = el("p.applied");
  const pageAddress = () => ({[key("page")]: list.pageNumber()});
  const turned = () => address.change({...pageAddress(), at: section.id}, {step: false});
  const draw = (item, previous) => [
    ...spec.above ? missingAbove(item, previous, spec.above).map(spec.context) : [],
    foldedRow(kind, item, spec, pageAddress),
  ];
  const list = paged([], draw, {size, printed, counted: true, turned});
  section.append(el("div.filters", {role: "search"}, controls), applied, list);
  section.hidden = !items.length;

  const matching = () => {
    const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean), chosen = selects.filter(s => s.value);
    applied.textContent = controls.filter(c => c.value).map(c => `${c.name}: ${c.value}`).join("; ");
    return items.filter(item =>
      chosen.every(s => [filters[s.name](item)].flat().includes(s.value)) &&
      terms.every(term => (item.words ??= words(item).flat().join(" ").toLowerCase()).includes(term)));
  };
  for (const control of controls) {
    control.oninput = () => {
      // A search is one step of the history, however many keys it took.
      const step = control !== search || !address.read()[key("search")];
      address.change({[key(control.name)]: control.value, [key("page")]: "", at: section.id}, {step});
      list.show(matching(), 0);
    };
  }
  return (view, item) => {
    for (const control of controls) setControl(control, view[key(control.name)] ?? "");
    const matches = matching(), at = matches.indexOf(item);
    if (at < 0) return list.turnTo(view[key("page")], matches);
    item.open = true;
    list.show(matches, at);
    const row = $(`${kind}-${item.index}`);
    row.scrollIntoView();
    row.firstChild.focus({preventScroll: true});
  };
}


// The sections of the page, and what it does on a key, a link and paper.

const testAddress = t => ({test: t.id, file: declarations.get(t.id).length > 1 && t.file});
const requirementAddress = r => ({requirement: r.id});
const testLink = (i, subtest = "") =>
  i < 0 ? subtest : el("a", {href: address.of(testAddress(tests[i])), title: tests[i].id}, tests[i].name + subtest);
const requirementLink = r => el("a", {href: address.of(requirementAddress(r))}, r.id);
const whole = {printed: Infinity};

const output = text => text && el("pre", {tabindex: 0}, text.trimEnd());
const drawFailure = f => el("div.failure", line(mark("failed", f.name), f.position && el("code.faint", f.position)), output(f.message));

const term = f => f.expires && `until ${f.expires}`;
const times = item => item.times > 1 && faint(`${number(item.times)} times`);

// waiverMark leads from a requirement to the waiver that excuses it.
function waiverMark(r) {
  const f = waiverOf(r);
  return f && [el("a", {href: address.of({waiver: r.id})}, mark("waived", `waived ${term(f)}`.trim())), faint(prose(f.reason))];
}

// drawLog stays as the reader set it, also on paper.
function drawLog(f) {
  const head = el("summary", "Log"), log = el("details.log", head, output(f.output));
  log.open = f.logOpen;
  head.onclick = () => f.logOpen = !log.open;
  return log;
}

function drawFinding(f) {
  const terms = [f.owner && `owner ${f.owner}`, term(f)].filter(Boolean).join(", ");
  const excuse = [faint(isQuarantined(f) ? "In quarantine: " : "Waived: "), prose(f.reason), faint(terms && ` (${terms})`)];
  const remedy = f.standing === "waived" ? el("p", excuse) : f.rerun ? copyable(f.rerun) : el("p", prose(f.remedy));
  return el("div.finding",
    el("p.message", prose(f.message)),
    line(tag(f.code), f.position && el("code.faint", f.position), f.test >= 0 && testLink(f.test, f.subtest),
      f.requirement >= 0 && requirementLink(requirements[f.requirement])),
    f.failures && paged(f.failures, drawFailure, whole),
    !f.failures && output(f.output),
    remedy,
    f.failures && f.output && drawLog(f));
}

// drawErrors returns a function that shows an address's page of them.
function drawErrors() {
  const turned = page => address.change({"error.page": page, at: "errors"}, {step: false});
  const list = paged(standing("error"), drawFinding, {...whole, turned});
  $("errors").append(list);
  $("errors").hidden = !standing("error").length;
  return view => list.turnTo(view["error.page"]);
}

// drawBaseTests puts them at the head of the review. Those that are errors have been shown above it.
function drawBaseTests() {
  const failed = findings.filter(f => isOfBase(f) && f.standing === "warning");
  if (!failed.length) return;
  const title = el("summary", "Tests of the base that fail on this code");
  $("review").firstChild.after(el("details.fold", {open: ""}, title, paged(failed, drawFinding, whole)));
}

// drawUnproven returns a function that goes to the waiver of a requirement.
function drawUnproven() {
  const section = $("unproven");
  const group = (title, tone, items, draw, options = whole) => {
    if (!items.length) return;
    const list = paged(items, draw, options);
    section.append(el("div.group", options.id && {id: options.id}, el("h3", mark(tone, title), " ", faint(number(items.length))), list));
    return list;
  };
  const requirement = (r, note) => line(requirementLink(r), prose(r.title), waiverMark(r), el("span.end", note));
  const open = requirements.filter(r => r.state !== "verified" && r.state !== "retired");
  group("In quarantine", "waived", findings.filter(isQuarantined), drawFinding, {...whole, id: "quarantine"});
  group("Requirements not verified", "uncovered", open, r => requirement(r, mark(r.state)));
  group("Only with simulated parts", "warning", requirements.filter(r => r.onlySimulated),
    r => requirement(r, distinct((r.proofs ?? []).flatMap(p => tests[p.test]?.simulated.split(", "))).join(", ")));

  const waived = standing("waived").filter(f => !isQuarantined(f));
  const waivedList = group("Waived", "waived", waived, f => Object.assign(drawFinding(f), {id: `waiver-${f.index}`}));
  for (const outcome of data.outcomes.filter(o => o !== "passed")) {
    // A failure that is shown above, as an error or in quarantine, is not repeated.
    const shownAbove = t => outcome === "failed" && t.findings?.some(f => f.standing === "error" || isQuarantined(f));
    const listed = sortedTests.filter(t => t.outcome === outcome && !shownAbove(t));
    group(outcome[0].toUpperCase() + outcome.slice(1), outcome, listed,
      t => line(testLink(t.index), prose(t.reason), el("code.end", t.file)), troubles.has(outcome) ? whole : {});
  }
  const notPassed = subtests.filter(s => s.outcome !== "passed" && tests[s.test].outcome === "passed");
  group("Subtests not passed", "skipped", tallied(notPassed, s => `${s.test} ${s.outcome} ${s.name}`),
    s => line(testLink(s.test, `/${s.name}`), times(s), el("span.end", mark(s.outcome))));
  group("Warnings", "warning", standing("warning").filter(f => !isOfBase(f)), drawFinding);
  group("Removed tests", "removed", predecessors.filter(p => p.test < 0), p => line(el("span", p.id), faint(prose(p.reason))));
  section.hidden = section.children.length === 1;

  return f => {
    waivedList.show(waived, waived.indexOf(f));
    visit($(`waiver-${f.index}`));
  };
}

function drawRoles() {
  $("roles").append(paged(distinct(tests.map(t => t.role)), role => {
    const own = tests.filter(t => t.role === role);
    const counts = data.outcomes.map(outcome => [own.filter(t => t.outcome === outcome).length, outcome]).filter(([n]) => n);
    const link = ([n, outcome]) =>
      el("a", {href: address.of({"test.role": role, "test.outcome": outcome, at: "tests"})}, mark(outcome, `${number(n)} ${outcome}`));
    return el("div.role",
      line(el("b", role), el("span.end", count(own.length, "test"))),
      bar(counts.map(([n, outcome]) => [n / own.length, outcome])),
      line(counts.map(link)));
  }));
}

function drawTime() {
  const charts = [["Slowest packages", packages, p => el("span", p.name)], ["Slowest tests", tests, t => testLink(t.index)]];
  for (const [title, all, label] of charts) {
    const items = all.filter(item => item.ms > 0).sort((a, b) => b.ms - a.ms).slice(0, 5);
    const timed = item => el("div.timed", label(item), bar([[item.ms / items[0].ms]]), el("span.end", duration(item.ms)));
    if (items.length) $("time").append(el("h3", title), ...items.map(timed));
  }
  if ($("time").children.length === 1) $("time").append(el("p.faint", "No time was recorded."));
}

const indent = r => r.depth > 0 && el("span.faint", {"aria-hidden": true}, `${"\u2003".repeat(r.depth - 1)}└`);

const showRequirements = browse("requirement", requirements, {
  hint: "Search requirements",
  words: r => [r.id, r.state, r.title, r.text, r.file, waiverOf(r)?.reason,
    (r.proofs ?? []).map(p => (tests[p.test]?.name ?? "") + p.subtest)],
  filters: {
    state: r => r.state,
    basis: r => r.onlySimulated ? "only with simulated parts" : "",
    waiver: r => waiverOf(r) ? "waived" : r.findings?.some(f => f.code === "unverified-requirement") ? "not waived" : "",
  },
  above: r => requirements[r.above],
  context: r => el("div.context", el("span"), line(indent(r), requirementLink(r), prose(r.title))),
  order: data.states,
  addressOf: requirementAddress,
  printed: Infinity,
  unfoldedOnPaper: true,
  summary: r => [
    mark(r.state),
    line(indent(r), el("b", r.id), prose(r.title), r.onlySimulated && tag("only with simulated parts"), waiverMark(r)),
    el("span.end", r.rolledUp ? "from its children" : count(r.proofs?.length ?? 0, "test")),
  ],
  details: r => ({
    "Text": r.text !== r.title && prose(r.text.startsWith(`${r.title} `) ? r.text.slice(r.title.length + 1) : r.text),
    "Source": el("code", `${r.file}:${r.line}`),
    "Findings": r.findings && paged(r.findings, drawFinding, whole),
    "Parents": r.parents && line(parentIds(r).map(id => requirementLink({id}))),
    "Children": r.children && paged(r.children, child => line(mark(child.state), requirementLink(child), prose(child.title)), whole),
    "Rests on": !r.proofs ? (r.rolledUp ? "Its children." : "No test.") : paged(r.proofs, p => {
      const t = tests[p.test];
      return line(mark(p.outcome), testLink(p.test, p.subtest), t && el("code.faint", t.file),
        t?.simulated && tag(`simulated: ${t.simulated}`));
    }, whole),
  }),
});

const notesOn = t => [
  t.reusedFrom && "reused",
  t.weakenings && "weakened",
  t.edits && "edited",
  t.findings?.some(isOfBase) && "base's version fails",
  t.findings?.some(isQuarantined) && "in quarantine",
  hung(t) && "hung",
].filter(Boolean);

// failureRate is for a test that was started several times.
function failureRate({attempts = []}) {
  const failed = attempts.filter(a => a.outcome === "failed").length;
  return failed > 0 && attempts.length > 1 && `failed ${number(failed)} of ${number(attempts.length)}`;
}

const drawRemark = remark => line(prose(remark.details), faint(prose(remark.reason)));

function drawPlace(p) {
  const part = partByRun.get(p.run);
  return line(mark(p.outcome), el("span", p.profile), faint(p.platform), part && [
    el("a", {href: address.of({at: "parts"})}, "run ", el("code", p.run)),
    part.shard && el("span", `shard ${part.shard}`),
    part.flags && el("code", part.flags),
  ]);
}

const showTests = browse("test", sortedTests, {
  hint: "Search tests (press /)",
  words: t => [t.id, t.outcome, t.reason, t.file, t.role, t.level, t.scope, t.real, t.simulated, covered(t), notesOn(t),
    (t.subtests ?? []).map(s => `${t.name}/${s.name}`), (t.predecessors ?? []).map(p => p.id),
    (t.findings ?? []).flatMap(f => [f.output, ...(f.failures ?? []).map(failure => failure.message)])],
  filters: {
    outcome: t => t.outcome, role: t => t.role, level: t => t.level, kind: t => t.kind, note: notesOn,
    part: t => (t.places ?? []).map(p => p.run),
    layer: t => (t.layers ?? []).map(l => l.layer), link: t => t.proofs ? "covers a requirement" : "covers none",
  },
  order: data.outcomes,
  addressOf: testAddress,
  printed: 200,
  unfoldedOnPaper: false,
  summary: t => [
    mark(t.outcome),
    line(el("span", t.name), el("code.faint", t.file), t.kind !== "test" && tag(t.kind), notesOn(t).map(tag), tag(failureRate(t)),
      covered(t).slice(0, 4).map(tag), covered(t).length > 4 && faint("…")),
    el("span.end", duration(t.ms)),
  ],
  details: t => ({
    "Id": el("a", {href: address.of(testAddress(t)), title: "A link that holds in other runs too"}, el("code", t.id)),
    "Source": el("code", `${t.file}:${t.line}`),
    "Reason": prose(t.reason),
    "Findings": t.findings && paged(t.findings, drawFinding, whole),
    "Subtests": t.subtests && paged(t.subtests, s => line(mark(s.outcome), el("span", s.name), faint(duration(s.ms))), {size: 25}),
    "Weakened": t.weakenings && paged(t.weakenings, drawRemark),
    "Changed": t.expectations && paged(t.expectations, drawRemark),
    "Reused from": t.reusedFrom && line(el("span", "run ", el("code", t.reusedFrom)), faint(originByRun.get(t.reusedFrom)?.text)),
    "Not reused": !t.reusedFrom && t.attempts && prose(packageByName.get(t.package)?.whyRun),
    "Ran in": t.places && paged(t.places, drawPlace),
    "Covers": !t.proofs ? "No requirement." : paged(t.proofs, p => {
      const r = requirements[p.requirement];
      return line(mark(r.state), requirementLink(r), prose(r.title), faint(p.subtest && `through ${p.subtest}`));
    }),
    "Kind": t.kind, "Role": t.role, "Level": t.level, "Scope": t.scope, "Real": t.real, "Simulated": t.simulated,
    "Layers": [
      t.layers && paged(t.layers, l => line(el("span", l.layer), el("code", l.call), el("code.faint", `${l.file}:${l.line}`))),
      faint(`${t.layers ? "A" : "None seen. This is a"} lower bound, inferred from the test's own calls.`),
    ],
    "Attempts": t.attempts ? paged(t.attempts, a => line(mark(a.outcome), faint(duration(a.ms)))) : "None.",
    "Predecessors": t.predecessors && paged(t.predecessors, p => line(el("code", p.id), tag(p.disposition), faint(prose(p.reason)))),
  }),
});

const showErrors = drawErrors();
const showWaiver = drawUnproven();
drawBaseTests();
drawRoles();
drawTime();
$("overview").hidden = !tests.length;

// show draws the view that an address names, and goes to its subject.
function show(view) {
  const test = view.test && findTest(view.test, view.file);
  const requirement = requirementById.get(view.requirement);
  const waiver = waiverOf(requirementById.get(view.waiver) ?? {});
  const missing = view.test && !test && `test ${view.test}` ||
    view.requirement && !requirement && `requirement ${view.requirement}` ||
    view.waiver && !waiver && `waiver for ${view.waiver}`;
  $("missing").textContent = missing ? `This run has no ${missing}.` : "";

  showErrors(view);
  showRequirements(view, requirement);
  showTests(view, test);
  if (missing) scrollTo(0, 0);
  else if (waiver) showWaiver(waiver);
  else if (view.at && !test && !requirement) visit($(view.at));
}

addEventListener("keydown", event => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  $("tests").querySelector("input").focus();
});

const folds = [...document.querySelectorAll("details.fold")];
let openFolds = [];
for (const type of ["beforeprint", "afterprint"]) {
  addEventListener(type, () => {
    printing = type === "beforeprint";
    if (printing) openFolds = folds.filter(fold => fold.open);
    for (const fold of folds) fold.open = printing || openFolds.includes(fold);
    for (const list of document.querySelectorAll(".list")) if (list.isConnected) list.show();
  });
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  $("theme").setAttribute("aria-pressed", theme === "dark");
}

// withStorage does without it where the browser denies it, as in a sandboxed frame.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const themeKey = "canonrun-theme";
const chosenTheme = withStorage(storage => storage.getItem(themeKey));
if (chosenTheme) setTheme(chosenTheme);
else $("theme").setAttribute("aria-pressed", matchMedia("(prefers-color-scheme: dark)").matches);
$("theme").onclick = () => {
  const theme = $("theme").getAttribute("aria-pressed") === "true" ? "light" : "dark";
  setTheme(theme);
  withStorage(storage => storage.setItem(themeKey, theme));
};

$("menu").hidden = $("theme").hidden = false;
for (const link of $("menu").querySelectorAll("a")) {
  const section = $(link.hash.slice("#at=".length));
  link.hidden = !section || section.hidden;
  link.onclick = event => {
    event.preventDefault();
    address.change({at: section.id}, {step: true});
    visit(section);
  };
}
followAddress(show);

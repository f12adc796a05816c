"use strict";

// The run, read from the tables of html_data.go and joined.

const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);

// table reads one table. A column with "#" is a number, and any other a text.
function table(name, columns) {
  const keys = columns.split(" ").map(column => [column.replace("#", ""), column[0] === "#"]);
  return (data.tables[name] ?? []).map((cells, index) => {
    const row = {index};
    keys.forEach(([key, number], i) => row[key] = number ? cells[i] : data.texts[cells[i]]);
    return row;
  });
}

const tests = table("tests", "prefix name outcome reason kind role file #line level scope real simulated reusedFrom");
const attempts = table("attempts", "#test outcome #ms");
const subtests = table("subtests", "#test name outcome #ms");
const layers = table("layers", "#test layer call file #line");
const places = table("places", "#test profile platform outcome");
const weakenings = table("weakenings", "#test details reason");
const predecessors = table("predecessors", "#test id file disposition reason");
const requirements = table("requirements", "id state title text file #line #onlySimulated #depth parents #rolledUp");
const proofs = table("proofs", "#requirement #test subtest outcome");
const findings = table("findings", "standing code position message remedy rerun output #test subtest reason owner expires");
const failures = table("failures", "#finding name position message");
const packages = table("packages", "name #ms");

for (const f of failures) (findings[f.finding].failures ??= []).push(f);

// natural puts case_2 before case_10.
const natural = new Intl.Collator("en", {numeric: true}).compare;
const distinct = values => [...new Set(values)].filter(Boolean).sort(natural);
const troubles = new Set(["failed", "unfinished", "flaky"]);
const troubleFirst = (a, b) => troubles.has(b.outcome) - troubles.has(a.outcome);
const byName = (a, b) => a.prefix === b.prefix ? natural(a.name, b.name) : natural(a.prefix, b.prefix);
const sortedTests = [...tests].sort((a, b) => troubleFirst(a, b) || byName(a, b));
subtests.sort((a, b) => a.test - b.test || troubleFirst(a, b) || natural(a.name, b.name));

for (const [key, rows] of Object.entries({attempts, subtests, layers, places, weakenings, predecessors, proofs, findings})) {
  for (const row of rows) if (row.test >= 0) (tests[row.test][key] ??= []).push(row);
}
for (const p of proofs) (requirements[p.requirement].proofs ??= []).push(p);

// go gives no time for what never ended.
for (const row of [...attempts, ...subtests]) if (row.outcome === "unfinished" && !row.ms) delete row.ms;
for (const a of attempts) if ("ms" in a) tests[a.test].ms = (tests[a.test].ms ?? 0) + a.ms;

const requirementById = new Map(requirements.map(r => [r.id, r]));
const parentIds = r => r.parents ? r.parents.split(", ") : [];
for (const r of requirements) {
  for (const parent of parentIds(r).map(id => requirementById.get(id))) if (parent) (parent.children ??= []).push(r);
}

// Files for different platforms may declare one id.
const declarations = new Map();
for (const t of tests) {
  t.id = t.prefix + t.name;
  declarations.set(t.id, [...declarations.get(t.id) ?? [], t]);
}

// findTest takes the id of a test or subtest, or one that a test had before.
function findTest(id, file) {
  for (let end = id.length; end > 0; end = id.lastIndexOf("/", end - 1)) {
    const name = id.slice(0, end), all = declarations.get(name);
    if (all) return all.find(t => t.file === file) ?? all.find(t => t.attempts) ?? all[0];
    const former = predecessors.find(p => p.id === name);
    if (former) return tests[former.test];
  }
}

const covered = t => distinct((t.proofs ?? []).map(p => requirements[p.requirement].id));
const standing = word => findings.filter(f => f.standing === word);

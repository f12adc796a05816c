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

const tests = table("tests", "prefix name outcome reason kind role file #line level scope real simulated reusedFrom package");
const attempts = table("attempts", "#test outcome #ms");
const subtests = table("subtests", "#test name outcome #ms");
const layers = table("layers", "#test layer call file #line");
const places = table("places", "#test profile platform outcome run");
const weakenings = table("weakenings", "#test details reason");
const expectations = table("expectations", "#test details reason");
const edits = table("edits", "#test details reason");
const predecessors = table("predecessors", "#test id file disposition reason");
const requirements = table("requirements", "id state title text file #line #onlySimulated #depth parents #rolledUp #above");
const proofs = table("proofs", "#requirement #test subtest outcome");
const findings = table("findings",
  "standing code position message remedy rerun output #test subtest reason owner expires #requirement");
const failures = table("failures", "#finding name position message #hung");
const packages = table("packages", "name #ms whyRun");

const keyed = (rows, key) => new Map(rows.map(row => [row[key], row]));
const packageByName = keyed(packages, "name");
const originByRun = keyed(table("origins", "run text"), "run");
const partByRun = keyed(table("parts", "run shard flags"), "run");

for (const f of failures) (findings[f.finding].failures ??= []).push(f);

// natural puts case_2 before case_10.
const natural = new Intl.Collator("en", {numeric: true}).compare;
const distinct = values => [...new Set(values)].filter(Boolean).sort(natural);
const troubles = new Set(["failed", "unfinished", "flaky"]);
const troubleFirst = (a, b) => troubles.has(b.outcome) - troubles.has(a.outcome);
const byName = (a, b) => a.prefix === b.prefix ? natural(a.name, b.name) : natural(a.prefix, b.prefix);
const sortedTests = [...tests].sort((a, b) => troubleFirst(a, b) || byName(a, b));
subtests.sort((a, b) => a.test - b.test || troubleFirst(a, b) || natural(a.name, b.name));

const ofTests = {attempts, subtests, layers, places, weakenings, expectations, edits, predecessors, proofs, findings};
for (const [key, rows] of Object.entries(ofTests)) {
  for (const row of rows) if (row.test >= 0) (tests[row.test][key] ??= []).push(row);
}
for (const p of proofs) (requirements[p.requirement].proofs ??= []).push(p);
for (const f of findings) if (f.requirement >= 0) (requirements[f.requirement].findings ??= []).push(f);

const hung = t => t.findings?.some(f => f.failures?.some(failure => failure.hung));

// go gives no time for what never ended.
const neverEnded = row => row.outcome === "unfinished" || row.outcome === "failed" && hung(tests[row.test]);
for (const row of [...attempts, ...subtests]) if (!row.ms && neverEnded(row)) delete row.ms;
for (const a of attempts) if ("ms" in a) tests[a.test].ms = (tests[a.test].ms ?? 0) + a.ms;

const requirementById = keyed(requirements, "id");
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
const isQuarantined = f => f.standing === "waived" && f.code === "test-failed";
const isOfBase = f => f.code === "base-test-failed";
// waiverOf returns the waived finding that lets a requirement stay unverified, if there is one.
const waiverOf = r => r.findings?.find(f => f.standing === "waived" && f.code === "unverified-requirement");

// tallied returns the first of the items that share a key, with the number of them as `times`.
function tallied(items, keyOf) {
  const byKey = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (byKey.has(key)) byKey.get(key).times++;
    else byKey.set(key, {...item, times: 1});
  }
  return [...byKey.values()];
}

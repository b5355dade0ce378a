// The preview of an upload, and what to do with it.

import { $, $$, ask, complain, element, modelChoices, reporting, setOptions } from "./page.js";

const fields = $("#order").elements;
let setup, job, latestPreview;

export function setUpSettings(given, onStarted) {
  setup = given;
  const elections = Object.entries(setup.elections).map(([key, { name }]) => [key, name]);
  setOptions(fields.election, [["", "I will name the candidates"], ...elections]);
  setOptions(fields.model, modelChoices(setup.models));

  for (const field of $$("[data-reading]")) field.onchange = () => preview();
  fields.text_column.onchange = markTextColumn;
  fields.election.onchange = showElection;
  fields.model.onchange = describeModel;
  $("#add-candidate").onclick = () => addCandidate().querySelector("input").focus();
  $("#order").onsubmit = reporting("#order-error", async () => {
    onStarted(await ask("POST", `jobs/${job.id}/start`, order()));
  });
}

// With the choices of its last run, if it has had one.
export async function fillSettings(given) {
  job = given;
  const earlier = job.order;
  $("#order").reset();
  for (const name of ["header_rows", "encoding", "date_order", "date"]) fields[name].value = earlier[name] ?? "";
  setOptions(fields.sheet, [[earlier.sheet ?? "", ""]]);
  $("#sheet-field").hidden = true;
  fields.election.value = earlier.election ?? (job.is_sample && !earlier.model ? setup.sample.election : "");
  fields.model.selectedIndex = Math.max(0, setup.models.findIndex(({ name }) => name === earlier.model));
  $("#candidates").replaceChildren();
  for (const [name, aliases] of earlier.candidates ?? []) addCandidate(name, aliases);
  while ($$(".candidate").length < 2) addCandidate();
  showElection();
  describeModel();
  complain("#order-error", "");
  await preview(earlier.text_column);
}

function reading() {
  return Object.fromEntries($$("[data-reading]").map(({ name, value }) => [name, value]));
}

function order() {
  const named = $$(".candidate").map((row) => [
    row.querySelector(".name").value.trim(),
    row.querySelector(".aliases").value.split(/[,;]/).map((alias) => alias.trim()).filter(Boolean),
  ]);
  const candidates = named.filter(([name, aliases]) => name || aliases.length);
  return { ...Object.fromEntries(new FormData($("#order"))), candidates };
}

async function preview(textColumn) {
  complain("#preview-error", "");
  $("#preview").replaceChildren();
  $("#preview-note").textContent = "Reading the file…";
  setOptions(fields.text_column, []);
  const asked = (latestPreview = ask("POST", `jobs/${job.id}/preview`, reading()));
  const found = await asked.catch((error) => error);
  if (asked !== latestPreview) return;
  if (found instanceof Error) {
    $("#preview-note").textContent = "";
    $("#reading").open = true;
    return complain("#preview-error", found.message);
  }
  const { columns, rows, sheet, sheets } = found;
  const twice = (name) => [name, name];
  setOptions(fields.text_column, columns.map(twice), columns.includes(textColumn) ? textColumn : found.text_column);
  setOptions(fields.sheet, [["", "All sheets"], ...sheets.map(twice)], fields.sheet.value);
  $("#sheet-field").hidden = sheets.length < 2;
  $("#preview-note").textContent = `The first rows${sheets.length > 1 ? ` of the sheet “${sheet}”` : ""}.`;
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  $("#preview").replaceChildren(element("table", {}, element("thead", {}, row("th", columns)), body));
  markTextColumn();
}

function row(tag, cells) {
  return element("tr", {}, ...cells.map((cell) => element(tag, {}, element("div", { dir: "auto" }, cell))));
}

function markTextColumn() {
  const chosen = fields.text_column.selectedIndex;
  for (const cell of $$("#preview th, #preview td")) cell.classList.toggle("chosen", cell.cellIndex === chosen);
  const { offsetLeft, offsetWidth } = $("#preview .chosen");
  $("#preview").scrollLeft = Math.min(offsetLeft, offsetLeft + offsetWidth - $("#preview").clientWidth);
}

function addCandidate(name = "", aliases = []) {
  const added = $("#candidate").content.firstElementChild.cloneNode(true);
  added.querySelector(".name").value = name;
  added.querySelector(".aliases").value = aliases.join(", ");
  $("#candidates").append(added);
  $("#add-candidate").hidden = $$(".candidate").length >= setup.limits.max_candidates;
  return added;
}

function showElection() {
  const known = setup.elections[fields.election.value];
  $("#own-candidates").hidden = Boolean(known);
  $("#known-candidates").replaceChildren(
    ...Object.entries(known?.candidates ?? {}).flatMap(([name, aliases]) => [
      element("dt", {}, name),
      element("dd", {}, aliases.join(", ")),
    ]),
  );
}

function describeModel() {
  const { name, classes, reads_target, needs_target } = setup.models[fields.model.selectedIndex];
  $("#model-note").textContent = [
    `Its labels are ${classes.join(", ")}.`,
    reads_target ? "It classifies a post once for each candidate." : "It classifies a post as a whole, whomever it names.",
    needs_target ? "It needs the candidates’ names." : "",
    name.startsWith("vader") ? "VADER counts English words of praise and blame: it is quick, and misses sarcasm." : "",
  ].join(" ");
}

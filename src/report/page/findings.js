// The findings, ranked for the chosen GPU, and the passes of the open frame that they are about.
const FINDINGS_AT_FIRST = 6;
const FAULTS = ["undefined-read", "varying-limit"];

let findingPlaces = new Map();
let findingsOfPasses = [];

const passKind = (pass) => JSON.stringify([passName(pass), pass.kind, pass.width, pass.height, pass.samples]);
const firstFrameOf = (finding) => report.frames.findIndex((each) => each.index === finding.frame && each.device === finding.device);

// For each kind of pass, the places of those in the frame.
function placesByKind(frame) {
  if (!frame.placesByKind) {
    frame.placesByKind = new Map(frame.passes.map((pass) => [passKind(pass), []]));
    frame.passes.forEach((pass, index) => frame.placesByKind.get(passKind(pass)).push(index));
  }
  return frame.placesByKind;
}

// As tp_finding_pass_in does. -1 when it cannot be told.
function placeInOpenFrame(finding) {
  const frame = currentFrame();
  const first = report.frames[firstFrameOf(finding)];
  if (!first?.passes[finding.pass]) return -1;
  if (first === frame) return finding.pass;
  if (finding.repeats < 2 || frame.device !== first.device || frame.index < first.index) return -1;
  const kind = passKind(first.passes[finding.pass]);
  const [before, now] = [first, frame].map((each) => placesByKind(each).get(kind) ?? []);
  return before.length === now.length ? now[before.indexOf(finding.pass)] : -1;
}

function placeFindings() {
  findingPlaces = new Map(report.findings.map((finding) => [finding, placeInOpenFrame(finding)]));
  findingsOfPasses = currentFrame().passes.map(() => []);
  for (const [finding, place] of findingPlaces) findingsOfPasses[place]?.push(finding);
}

function findingBadge(index) {
  const ids = findingsOfPasses[index].map((finding) => finding.id);
  return ids.length > 0 && element("span", { class: "badge", title: ids.join(", ") }, plural(ids.length, "finding"));
}

function savingText(finding, gpu) {
  const parts = [
    finding.saving_B[gpu] !== 0 && bytes(finding.saving_B[gpu]),
    Math.abs(finding.saving_mW[gpu]) >= 0.5 && `${grouped(finding.saving_mW[gpu])} mW`,
    finding.saving_fragments[gpu] !== 0 && plural(finding.saving_fragments[gpu], "fragment"),
  ];
  return parts.filter(Boolean).join(", ");
}

function passLink(finding) {
  const isHere = findingPlaces.get(finding) >= 0;
  const frame = isHere ? chosen.frame : firstFrameOf(finding);
  const index = isHere ? findingPlaces.get(finding) : finding.pass;
  const pass = report.frames[frame]?.passes[index];
  if (!pass) return null;
  const elsewhere = isHere ? "" : `frame ${frameName(report.frames[frame])}, `;
  return element("a", { href: "#pass", click: () => choose({ frame, pass: index }) }, `${elsewhere}pass ${index}, ${passName(pass)}`);
}

function findingCard(finding) {
  const matters = finding.gpus.includes(chosen.gpu);
  const saving = savingText(finding, chosen.gpu);
  const gpus = finding.gpus.map((gpu) =>
    element("span", { class: gpu === chosen.gpu ? "chip chosen" : "chip" }, element("b", {}, gpu), ` ${savingText(finding, gpu)}`));
  const watch = finding.frames_watched > 0 ? `; ${grouped(finding.frames_watched)} watched for reads` : "";
  return element("div", { class: "finding" },
    element("span", { class: matters ? "saving good" : "saving quiet" }, matters ? saving && `saves ${saving}` : `not on ${chosen.gpu}`),
    element("code", {}, finding.id), passLink(finding), finding.subject && ` \u00b7 ${finding.subject}`,
    element("p", {}, finding.message),
    finding.change && element("p", {}, element("b", {}, "Change: "), finding.change),
    element("p", { class: "quiet" }, gpus, element("span", { class: "seen" }, `Seen in ${plural(finding.repeats, "frame")}${watch}.`)));
}

// Wrong pictures and lost devices first, then by saving. A fragment is weighed like the four bytes that it writes.
function worth(finding) {
  if (!finding.gpus.includes(chosen.gpu)) return -1;
  if (FAULTS.includes(finding.id)) return Number.MAX_VALUE;
  return Math.max(finding.saving_B[chosen.gpu] + 4 * finding.saving_fragments[chosen.gpu], 0);
}

function findingSection() {
  const findings = [...report.findings].sort((a, b) => worth(b) - worth(a));
  const shown = chosen.allFindings ? findings : findings.slice(0, FINDINGS_AT_FIRST);
  return element("section", { id: "findings" },
    element("h2", {}, findings.length > 0 ? `What to change: ${plural(findings.length, "finding")}` : "Nothing to change was found"),
    shown.map(findingCard),
    shown.length < findings.length && element("button", { click: () => choose({ allFindings: true }) }, `Show all ${findings.length}`));
}

// For the chosen pass's own section.
function findingList() {
  return findingsOfPasses[chosen.pass].map((finding) =>
    element("p", { class: "brief" }, element("code", {}, finding.id), finding.subject && `${finding.subject}: `, finding.change || finding.message));
}

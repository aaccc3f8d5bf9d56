// The page: every GPU side by side, the findings, the passes, and what is assumed.
const FINDINGS_AT_FIRST = 6;

function selector(name, options, current, change) {
  const items = options.map(([value, text]) => element("option", value === current ? { selected: "" } : {}, text));
  const changed = (event) => change(options[event.target.selectedIndex][0]);
  return element("label", {}, `${name} `, element("select", { id: `choose-${name}`, change: changed }, items));
}

function heading() {
  const program = report.devices[currentFrame().device]?.program;
  const frameText = (frame) => frame.index + (report.devices.length > 1 ? ` of device ${frame.device}` : "");
  return element("header", {}, element("h1", {}, program ? `tilepipe: ${program}` : "tilepipe"),
    selector("Frame", report.frames.map((frame, index) => [index, frameText(frame)]), chosen.frame, (frame) => choose({ frame, pass: 0 })),
    selector("GPU", gpuNames.map((name) => [name, gpuTitle(name)]), chosen.gpu, (gpu) => choose({ gpu })));
}

function gpuSection() {
  const frame = currentFrame();
  const most = largest(gpuNames.map((name) => frame.gpus[name].total_B));
  const rows = gpuNames.map((name) => {
    const cost = frame.gpus[name];
    const gpu = report.gpus[name];
    const mark = Object.keys(gpu.assumed).length > 0 && element("a", { href: "#assumed", title: "rests on assumed numbers" }, " *");
    return {
      cells: [[gpuTitle(name), mark], stackedBar(cost, most), bytes(cost.total_B), cost.GB_per_s.toFixed(2),
        gpu.energy_pJ_per_B > 0 ? grouped(cost.mW) : "", gpu.power_budget_mW > 0 ? `${grouped((100 * cost.mW) / gpu.power_budget_mW)}%` : "",
        grouped(cost.fragments_shaded)],
      isChosen: name === chosen.gpu,
      choose: () => choose({ gpu: name }),
    };
  });
  const columns = [["GPU", "text"], ["", "wide"], ["moved"], ["GB/s"], ["mW"], ["of budget"], ["fragments"]];
  const settings = report.set.length > 0 ? `, with ${report.set.join(", ")}` : "";
  return element("section", { id: "gpus" }, element("h2", {}, `Frame ${frame.index} on each GPU`), table(columns, rows), legend(),
    element("p", { class: "quiet" }, `${plural(frame.passes.length, "pass", "es")} at ${report.fps} frames a second${settings}.`));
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
  let frame = report.frames.findIndex((each) => each.index === finding.frame && each.device === finding.device);
  const pass = report.frames[frame]?.passes[finding.pass];
  if (!pass) return null;
  // A finding that repeats is as well shown in the open frame, which may be the one with pictures.
  const same = currentFrame().passes.filter((each) => each.label === pass.label && each.kind === pass.kind);
  const staysHere = finding.repeats > 1 && same.length === 1 && currentFrame().device === finding.device;
  const index = staysHere ? currentFrame().passes.indexOf(same[0]) : finding.pass;
  frame = staysHere ? chosen.frame : frame;
  return element("a", { href: "#pass", click: () => choose({ frame, pass: index }) }, `pass ${index}, ${passName(pass)}`);
}

function findingCard(finding) {
  const matters = finding.gpus.includes(chosen.gpu);
  const saving = savingText(finding, chosen.gpu);
  const everywhere = finding.gpus.map((gpu) => (savingText(finding, gpu) ? `${gpu}: ${savingText(finding, gpu)}` : gpu));
  return element("div", { class: "finding" },
    element("span", { class: matters ? "saving good" : "saving quiet" }, matters ? saving && `saves ${saving}` : `not on ${chosen.gpu}`),
    element("code", {}, finding.id), passLink(finding), finding.subject && ` \u00b7 ${finding.subject}`,
    element("p", {}, finding.message),
    finding.change && element("p", {}, element("b", {}, "Change: "), finding.change),
    element("p", { class: "quiet" }, `Seen in ${plural(finding.repeats, "frame")}. `, everywhere.join("; ")));
}

function findingSection() {
  const { findings } = report;
  const shown = chosen.allFindings ? findings : findings.slice(0, FINDINGS_AT_FIRST);
  return element("section", { id: "findings" },
    element("h2", {}, findings.length > 0 ? `What to change: ${plural(findings.length, "finding")}` : "Nothing to change was found"),
    shown.map(findingCard),
    shown.length < findings.length && element("button", { click: () => choose({ allFindings: true }) }, `Show all ${findings.length}`));
}

function passListSection() {
  const costs = currentFrame().passes.map((pass) => pass.gpus[chosen.gpu]);
  const most = largest(costs.map(totalBytes));
  const rows = currentFrame().passes.map((pass, index) => ({
    cells: [String(index), passName(pass), passShape(pass), stackedBar(costs[index], most), bytes(totalBytes(costs[index])),
      grouped(costs[index].fragments_shaded)],
    isChosen: index === chosen.pass,
    choose: () => choose({ pass: index }),
  }));
  const columns = [[""], ["pass", "text"], ["", "text"], ["", "wide"], ["moved"], ["fragments"]];
  return element("section", { id: "passes" }, element("h2", {}, `Each pass on ${chosen.gpu}`),
    element("div", { class: "long", "data-scrolls": "passes" }, table(columns, rows)), legend());
}

function assumptionSection() {
  const gpu = report.gpus[chosen.gpu];
  const figures = Object.entries(gpu.assumed).map(([figure, keys]) => element("p", {}, element("b", {}, `${figure}: `), keys.join(", ")));
  return element("section", { id: "assumed" }, element("h2", {}, `* What is assumed for ${chosen.gpu}`),
    element("p", { class: "quiet" }, gpu.title, gpu.hypothesis && ". How it works is not published: the whole model is a hypothesis",
      figures.length > 0 ? ". These figures rest on numbers that nobody has published:" : ". No figure rests on an assumed number."),
    figures);
}

function choose(changes) {
  Object.assign(chosen, changes);
  const scrollers = () => [...document.querySelectorAll("[data-scrolls]")];
  const places = scrollers().map((node) => [node.scrollLeft, node.scrollTop]);
  const focused = document.activeElement?.id;
  const parts = [heading(), gpuSection(), findingSection(), graphSection(), passSection(), passListSection(), assumptionSection()];
  document.querySelector("main").replaceChildren(...parts.filter(Boolean));
  scrollers().forEach((node, index) => node.scrollTo(...(places[index] ?? [0, 0])));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function start() {
  if (report.frames.length === 0 || gpuNames.length === 0) {
    document.querySelector("main").append(element("p", {}, "The report holds no frames: its program drew nothing in those that were chosen."));
    return;
  }
  const withViews = report.frames.findIndex((frame) => frame.passes.some((pass) => pass.view));
  const frame = withViews >= 0 ? withViews : Number(source.dataset.typicalFrame);
  const gpu = gpuNames.find((name) => report.gpus[name].power_budget_mW > 0) ?? gpuNames[0];
  const weights = report.frames[frame].passes.map((pass) => pass.gpus[gpu].fragments_shaded + totalBytes(pass.gpus[gpu]) / 1e3);
  choose({ frame, gpu, pass: Math.max(weights.indexOf(largest(weights)), 0) });
}

start();

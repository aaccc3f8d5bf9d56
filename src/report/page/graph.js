// The frame as a graph: passes in a row, a lane for each image below, and an edge for each use of one.
const BOX = { width: 148, gap: 22, picture: 76, text: 56 };
const LANE_HEIGHT = 40;
const MAX_LANES = 60;
// About a screen. An image is named again where it is used this long after it last was.
const PASSES_PER_NAME = 5;
const LONGEST_REST = 16;

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}\u2026` : text);
const boxLeft = (index) => index * (BOX.width + BOX.gap) + 2;

// Images whose uses do not overlap take turns in a lane. One that rests for long gives its lane up meanwhile.
function placeImages(passes) {
  const latest = new Map();
  const stretches = [];
  const keyOf = (image, index, slot) => (image.id > 0 ? `${image.id} ${image.aspect}` : `tile ${index} ${slot}`);
  passes.forEach((pass, index) => (pass.images ?? []).forEach((image, slot) => {
    const key = keyOf(image, index, slot);
    if (!latest.has(key) || index - latest.get(key).last > LONGEST_REST) {
      latest.set(key, { image, first: index, uses: [] });
      stretches.push(latest.get(key));
    }
    latest.get(key).last = index;
    latest.get(key).uses.push({ image, index, share: (slot + 0.5) / pass.images.length });
  }));

  const laneEnds = [];
  const placed = [];
  for (const entry of stretches) {
    const free = laneEnds.findIndex((end) => end < entry.first);
    entry.lane = free >= 0 ? free : laneEnds.length;
    if (entry.lane >= MAX_LANES) continue;
    laneEnds[entry.lane] = entry.last;
    placed.push(entry);
  }
  return { placed, laneCount: laneEnds.length, leftOut: stretches.length - placed.length };
}

function useText(image) {
  if (!image.attachment) return image.uses.join(", ");
  const start = ["load", "clear"].find((use) => image.uses.includes(use));
  // What is loaded and not stored may well be kept, as a read-only attachment is.
  const end = start === "load" ? "no store" : "discard";
  return [start, image.uses.includes("store") ? "store" : end].filter(Boolean).join(", ");
}

// An arrow up for what is read from memory, down for what is written; dashes for what stays on the tile.
function edge(use, top, y) {
  const x = boxLeft(use.index) + use.share * BOX.width;
  const reads = use.image.uses.includes("load") || use.image.uses.includes("read");
  const writes = use.image.uses.includes("store") || use.image.uses.includes("write");
  const kind = use.image.aspect === "color" ? "color" : "depth";
  const style = `stroke:var(--${use.image.attachment ? kind : "texture"})`;
  const heads = (reads ? `M${x - 4} ${top + 7}l4 -7l4 7` : "") + (writes ? `M${x - 4} ${y - 7}l4 7l4 -7` : "");
  return [
    shape("path", { d: `M${x} ${top}V${y}`, style, "stroke-dasharray": reads || writes ? "none" : "3 3" }),
    shape("path", { d: heads, style }),
    shape("text", { x: x + 6, y: y - 6, class: "quiet" }, useText(use.image)),
  ];
}

function lane(entry, top) {
  const { image } = entry;
  const y = top + (entry.lane + 1) * LANE_HEIGHT;
  const left = boxLeft(entry.first);
  const right = boxLeft(entry.last) + BOX.width;
  const name = image.label || (image.id > 0 ? `image ${image.id}` : "tile only");
  const details = `${name}: ${image.aspect}, ${image.width}\u00d7${image.height}, ${plural(image.samples, "sample")}`;
  const named = [];
  for (const { index } of entry.uses) {
    if (named.length === 0 || index - named.at(-1) >= PASSES_PER_NAME) named.push(index);
  }
  return shape("g", { class: "image" }, shape("title", {}, details),
    shape("path", { d: `M${left} ${y}H${right}`, class: "lane" }),
    named.map((index) => shape("text", { x: boxLeft(index), y: y + 15 }, shortened(name, (right - boxLeft(index)) / 7))),
    entry.uses.map((use) => edge(use, top, y)));
}

function passBox(pass, index, pictureHeight) {
  const x = boxLeft(index);
  const findingCount = findingsOfPasses[index].length;
  const thumbnail = pass.view?.thumbnail;
  const picture = { x: x + 4, y: 6, width: BOX.width - 8, height: pictureHeight - 4, href: `data:image/png;base64,${thumbnail}` };
  const line = (number, kind, text) => shape("text", { x: x + 8, y: pictureHeight + 18 + 15 * number, class: kind }, text);
  return shape("g", { class: index === chosen.pass ? "pass chosen" : "pass", click: () => choose({ pass: index }) },
    shape("title", {}, passName(pass)),
    shape("rect", { x, y: 2, width: BOX.width, height: pictureHeight + BOX.text - 2, rx: 7 }),
    Boolean(thumbnail) && shape("image", picture),
    line(0, "", shortened(`${index}  ${passName(pass)}`, 21)),
    line(1, "quiet", passShape(pass)),
    line(2, "quiet", [bytes(totalBytes(pass.gpus[chosen.gpu])),
      findingCount > 0 && shape("tspan", { class: "bad", dx: 8 }, plural(findingCount, "finding"))]));
}

function graphSection() {
  const { passes } = currentFrame();
  const { placed, laneCount, leftOut } = placeImages(passes);
  const pictureHeight = passes.some((pass) => pass.view?.thumbnail) ? BOX.picture : 0;
  const top = pictureHeight + BOX.text;
  const drawing = shape("svg", { width: boxLeft(passes.length) + 60, height: top + laneCount * LANE_HEIGHT + 24 },
    // The deepest lanes come first, so that their edges pass behind the labels above.
    placed.sort((a, b) => b.lane - a.lane).map((entry) => lane(entry, top)),
    passes.map((pass, index) => passBox(pass, index, pictureHeight)));
  return element("section", { id: "graph" }, element("h2", {}, "Passes and their images"),
    element("div", { class: "graph", "data-scrolls": "graph" }, drawing),
    element("p", { class: "quiet" }, "Arrows are traffic to and from memory; a dashed edge never leaves the tile.",
      leftOut > 0 && ` ${plural(leftOut, "more image")} did not fit.`));
}

const ZOOM = 1.4
const PANS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }
const maps = await unpack(data.maps, Float32Array)
const kept = await unpack(data.kept, Float32Array)
const n = data.digits.length
await plotsAreDrawn()
const ranges = [model("map").x_range, model("map").y_range]

const view = () => ({ center: ranges.map(({ start, end }) => (start + end) / 2), width: ranges[0].span })

function look({ center, width }) {
  ranges.forEach((range, i) => range.setv({ start: center[i] - width / 2, end: center[i] + width / 2 }))
}

// The whole map, or the 4s and 9s without their strays and with room to zoom in once.
function frame() {
  if (!at("only 4 and 9")) return look({ center: [0, 0], width: 2 })
  const { x, y } = model("points").data
  const ends = [x, y].map((values) => [0.03, 0.97].map((q) => values.toSorted()[Math.floor(q * x.length)]))
  const widest = Math.max(...ends.map(([low, high]) => high - low))
  look({ center: ends.map(([low, high]) => (low + high) / 2), width: 1.15 * ZOOM * widest })
}

function describeView() {
  const { x, y, overlap } = model("points").data
  const within = (range, place) => range.start <= place && place <= range.end
  const shares = overlap.filter((_, i) => within(ranges[0], x[i]) && within(ranges[1], y[i]))
  if (!shares.length) return write("summary", "No points are in view.")
  const percent = (100 * shares.reduce((sum, share) => sum + share)) / shares.length
  write(
    "summary",
    `The ${shares.length.toLocaleString("en-US")} points in view keep ${percent.toFixed(1)}% ` +
      `of their ${data.k} nearest neighbors.`,
  )
}

follow(() => {
  const gamma = at("gamma")
  const isShown = (digit) => !at("only 4 and 9") || digit === 4 || digit === 9
  const column = (values, i) =>
    values.slice(i * n, (i + 1) * n).filter((_, point) => isShown(data.digits[point]))
  model("points").data = {
    x: column(maps, 2 * gamma),
    y: column(maps, 2 * gamma + 1),
    digit: column(data.digits, 0),
    overlap: column(kept, gamma),
  }
  const [x, y, text] = [...data.centers[gamma], [..."0123456789"]].map((values) =>
    values.filter((_, digit) => isShown(digit)),
  )
  model("names").data = { x, y, text }
  model("by digit").visible = !at("color")
  model("by overlap").visible = model("key").visible = Boolean(at("color"))
  for (const name of ["row", "overlap"]) model(name).data = { ...model(name).data, y: data[name][gamma] }
  describeView()
})

for (const range of ranges) range.change.connect(describeView)
explorer.addEventListener("input", ({ target: { name } }) => {
  // Each gamma puts the two clusters elsewhere.
  if (name === "only 4 and 9" || (name === "gamma" && at("only 4 and 9"))) frame()
})
control("reset").addEventListener("click", frame)
control("zoom in").addEventListener("click", () => look({ ...view(), width: view().width / ZOOM }))
control("zoom out").addEventListener("click", () => look({ ...view(), width: view().width * ZOOM }))

const plot = explorer.querySelector(".plot")
Object.assign(plot, { tabIndex: 0, role: "application", ariaLabel: "The map. The arrow keys pan it." })
plot.addEventListener("pointerdown", () => plot.focus({ preventScroll: true }))
explorer.addEventListener("keydown", (event) => {
  const step = PANS[event.key]
  if (!step || event.target.matches("select, [type=range]")) return // Those need the keys themselves.
  event.preventDefault()
  const { center, width } = view()
  look({ center: center.map((place, i) => place + (step[i] * width) / 8), width })
})

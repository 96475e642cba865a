const correct = await unpack(data.steps, Int16Array)
for (let i = 1; i < correct.length; i++) correct[i] += correct[i - 1]
const [, imageSets, weightings, ks, rows, columns] = data.shape
const size = rows * columns
await plotsAreDrawn()

const exponentAt = (column) => (column + 1) / 10
const describe = (accuracy, cell) =>
  `${accuracy[cell].toFixed(1)}% at threshold ${Math.floor(cell / columns) / 100}, ` +
  `exponent ${exponentAt(cell % columns)}`

const update = follow(() => {
  const split = at("data") * imageSets + at("images")
  const first = ((split * weightings + at("weighting")) * ks + at("k")) * size
  const top = data.tops[split]
  const accuracy = Float64Array.from(
    correct.subarray(first, first + size),
    (count) => (100 * count) / data.scored[split],
  )
  const gaps = accuracy.map((value) => 1 + Math.max(0, top - value))
  const NDArray = model("cells").data.image[0].constructor
  model("cells").data = { image: [new NDArray(gaps, [rows, columns])] }
  model("key").major_label_overrides = new Map(
    data.ticks.map((tick) => [tick, top + 1 < tick ? "" : (top + 1 - tick).toFixed(0)]),
  )
  model("picked").data = { x: [exponentAt(at("exponent"))], y: [at("threshold") / 100] }
  write("cell", `This cell: ${describe(accuracy, at("threshold") * columns + at("exponent"))}`)
  write("best", `Best in this panel: ${describe(accuracy, accuracy.indexOf(Math.max(...accuracy)))}`)
})

function pick({ clientX, clientY }) {
  const { el, frame } = Bokeh.index.find_one(model("panel"))
  const { left, top } = el.getBoundingClientRect()
  const [exponent, threshold] = [frame.x_scale.invert(clientX - left), frame.y_scale.invert(clientY - top)]
  if (exponent < 0 || exponent > 20.1 || threshold < -0.02 || threshold > 1.02) return
  control("exponent").value = Math.round(exponent * 10) - 1
  control("threshold").value = Math.round(threshold * 100)
  update()
}

// Not Bokeh's tap, which ignores a press that is slow or slides. A finger that scrolls ends in no pointerup.
explorer.querySelector(".plot").addEventListener("pointerup", pick, { capture: true })

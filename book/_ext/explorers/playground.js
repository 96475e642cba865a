const SIDE = 700
const truths = await unpack(data.truths, Int16Array)
const colors = await unpack(data.colors, Uint8Array)
const maps = await unpack(data.maps, Int16Array)
const [perplexities, gammas, n] = data.shape

function draw(id, pictures, picture) {
  const canvas = document.getElementById(id)
  canvas.width = canvas.height = SIDE
  const pen = canvas.getContext("2d")
  const toPixel = (place) => SIDE * (0.5 + place / 2150)
  // Last first, so that the small first cluster lies on top.
  for (let point = n - 1; point >= 0; point--) {
    const [x, y] = pictures.subarray(2 * (picture * n + point))
    const [red, green, blue] = colors.subarray(4 * (at("shape") * n + point))
    pen.fillStyle = `rgb(${red} ${green} ${blue})`
    pen.beginPath()
    pen.arc(toPixel(x), toPixel(-y), 3.5, 0, 2 * Math.PI)
    pen.fill()
  }
}

follow(() => {
  const map = (at("shape") * perplexities + at("perplexity")) * gammas + at("gamma")
  draw("truth", truths, at("shape"))
  draw("map", maps, map)
  const [islands, near, broad] = data.measures[map]
  const percent = (share) => `${(100 * share).toFixed(0)}%`
  write(
    "summary",
    `The map shows ${islands} separate group${islands === 1 ? "" : "s"}. It keeps ${percent(near)} ` +
      `of each point's nearest neighbors, and ${percent(broad)} of its wider neighborhood.`,
  )
})

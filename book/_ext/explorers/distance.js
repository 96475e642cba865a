const SIDE = 28
const [INK, BLUE] = [[0, 0, 0], [0, 90, 160]]
const training = await unpack(data.training, Uint8Array)
const queries = await unpack(data.queries, Uint8Array)
const voters = await unpack(data.voters, Uint16Array)
const distances = await unpack(data.distances, Float64Array)
const shares = await unpack(data.shares, Float64Array)

const part = (values, i, size) => Array.from(values.subarray(i * size, (i + 1) * size))
const image = (images, i) => part(images, i, SIDE * SIDE)

// Levels run from 0, which is left clear, to 255.
function paint(canvas, levels, color) {
  const pixels = Uint8ClampedArray.from(levels.flatMap((level) => [...color, level]))
  canvas.width = canvas.height = SIDE
  canvas.getContext("2d").putImageData(new ImageData(pixels, SIDE), 0, 0)
}

explorer.querySelectorAll(".digits canvas").forEach((canvas, i) => paint(canvas, image(queries, i), INK))

const settingAt = (threshold, exponent, scaling) => (threshold * data.exponents.length + exponent) * 2 + scaling
const EUCLIDEAN = settingAt(0, data.exponents.indexOf(2), 0)
const percent = (share) => `${(100 * share).toFixed(0)}%`
const rounded = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 })

function describeVote(totals, truth) {
  const most = Math.max(...totals)
  const leaders = [...totals.keys()].filter((label) => totals[label] > most - 1e-12)
  const outcome =
    leaders.length === 1
      ? `${leaders[0]} wins with ${percent(most)} of the vote.`
      : `the vote is tied between ${leaders.join(" and ")}, with ${percent(most)} each. ` +
        `A tie goes to the smallest label, ${leaders[0]}.`
  return `${leaders[0] === truth ? "Right" : "Wrong"}: the true label is ${truth}, and ${outcome}`
}

follow(() => {
  const query = Number(explorer.querySelector("[name=digit]:checked").value)
  const forQuery = (values, setting) => part(values, setting * data.truth.length + query, data.k)
  const [threshold, exponent] = [data.thresholds[at("threshold")], data.exponents[at("exponent")]]
  const setting = settingAt(at("threshold"), at("exponent"), at("local scaling"))
  const [rows, ranked] = [forQuery(voters, setting), forQuery(distances, setting)]
  const weights = forQuery(shares, setting * control("weighting").length + at("weighting"))
  const own = image(queries, query)
  const totals = Array(10).fill(0)
  explorer.querySelectorAll(".voter").forEach((card, rank) => {
    const [picture, contributions, caption, distance] = card.children
    const [pixels, label] = [image(training, rows[rank]), data.labels[rows[rank]]]
    const gaps = pixels.map((level, i) => Math.abs(level - own[i]))
    const terms = gaps.map((gap) => (gap > 255 * threshold + 1e-9 ? (gap / 255) ** exponent : 0))
    const plain = terms.reduce((sum, term) => sum + term) ** (1 / exponent)
    const isNew = !forQuery(voters, EUCLIDEAN).includes(rows[rank])
    paint(picture, pixels, INK)
    paint(contributions, terms.map((term) => 255 * term), BLUE)
    caption.textContent = `${isNew ? "new, " : ""}label ${label}: ${percent(weights[rank])}`
    distance.textContent =
      at("local scaling") && plain
        ? `${rounded(plain)} ÷ ${rounded(plain / ranked[rank])} = ${rounded(ranked[rank])}`
        : `distance ${rounded(plain)}`
    card.classList.toggle("other", label !== data.truth[query])
    card.classList.toggle("new", isNew)
    totals[label] += weights[rank]
  })
  write("vote", describeVote(totals, data.truth[query]))
})

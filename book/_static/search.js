// Quotes a passage under each search result, and highlights the words there and on its page.

const QUOTED_LETTERS = 240

// Where in the text a word begins with these letters, or -1.
const placeOf = (letters, text) => text.search(new RegExp(`(?<![a-z])${_escapeRegExp(letters)}`, "i"))

// Sphinx also finds a word's other forms, which its stem then highlights.
function wordOrStem(word, passages) {
  return passages.some(({ text }) => placeOf(word, text) >= 0) ? word : new Stemmer().stemWord(word)
}

function excerpt(text, word) {
  const start = text.lastIndexOf(" ", placeOf(word, text) - QUOTED_LETTERS / 3) + 1
  const end = text.indexOf(" ", start + QUOTED_LETTERS)
  return (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`)
}

function quote(result, passages) {
  const query = localStorage.getItem("sphinx_highlight_terms") ?? ""
  const words = query.split(/\s+/).filter(Boolean).map((word) => wordOrStem(word, passages))
  const found = ({ text }) => words.filter((word) => placeOf(word, text) >= 0)
  const best = passages.reduce((a, b) => (found(b).length > found(a).length ? b : a))
  const link = result.querySelector("a")
  const url = new URL(link.href)
  url.searchParams.set("highlight", words.join(" "))
  if (found(best).length && !url.hash) {
    const text = excerpt(best.text, found(best)[0])
    result.append(Object.assign(document.createElement("p"), { className: "context", textContent: text }))
    url.hash = best.section
  }
  link.href = url
  for (const word of words) _highlightText(result, word, "highlighted")
}

function loadPassages(result) {
  const page = result.querySelector("a").href.split("#")[0]
  const script = Object.assign(document.createElement("script"), { src: page.replace(/html$/, "passages.js") })
  script.addEventListener("load", () => quote(result, script.passages))
  document.head.append(script)
}

// Sphinx would do this itself, but not under a theme that loads the search on every page.
function highlightOnArrival() {
  const words = new URLSearchParams(location.search).get("highlight")?.split(" ").filter(Boolean) ?? []
  if (!words.length) return
  const article = document.querySelector("article")
  for (const word of words) _highlightText(article, word, "highlighted")
  const section = document.getElementById(decodeURIComponent(location.hash.slice(1))) ?? article
  const first = section.querySelector("p .highlighted") ?? section.querySelector(".highlighted")
  first?.closest("details")?.setAttribute("open", "")
  first?.scrollIntoView({ block: "center" })
}

addEventListener("load", highlightOnArrival)
new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes])
  added.filter((node) => node.matches?.("ul.search > li")).forEach(loadPassages)
}).observe(document.documentElement, { childList: true, subtree: true })

// Quotes a passage under each search result, and highlights the words there and on its page.

const QUOTED_LETTERS = 240

// A word's stem also finds its other forms, unless stemming changed its spelling.
function stemOf(word) {
  const stem = new Stemmer().stemWord(word)
  return word.startsWith(stem) ? stem : word
}

function quote(result, passages) {
  const query = localStorage.getItem("sphinx_highlight_terms") ?? ""
  const words = query.split(/\s+/).filter(Boolean).map(stemOf)
  const found = ({ text }) => words.filter((word) => text.toLowerCase().includes(word))
  const best = passages.reduce((a, b) => (found(b).length > found(a).length ? b : a))
  const link = result.querySelector("a")
  const url = new URL(link.href)
  url.searchParams.set("highlight", words.join(" "))
  if (found(best).length && !url.hash) {
    const start = Math.max(0, best.text.toLowerCase().indexOf(found(best)[0]) - QUOTED_LETTERS / 3)
    const end = start + QUOTED_LETTERS
    const text = (start ? "…" : "") + best.text.slice(start, end) + (end < best.text.length ? "…" : "")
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

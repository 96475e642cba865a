// Figures that enlarge, tables and menus that suit a phone, and downloads that work from disk.

function enlarge(image) {
  const dialog = document.createElement("dialog")
  dialog.className = "enlarged"
  dialog.append(Object.assign(document.createElement("button"), { textContent: "Close" }))
  dialog.append(Object.assign(new Image(), { src: image.src, alt: image.alt }))
  dialog.addEventListener("click", () => dialog.close())
  dialog.addEventListener("close", () => dialog.remove())
  document.body.append(dialog)
  dialog.showModal()
}

function offerEnlarging(image) {
  const button = Object.assign(document.createElement("button"), { className: "enlarge" })
  image.replaceWith(button)
  button.append(image)
  button.addEventListener("click", () => enlarge(image))
}

// A table that is too wide becomes a block for each row, whose cells carry their columns' names.
function fit(table) {
  const names = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => cell.textContent.trim())
  for (const row of table.tBodies[0].rows)
    for (const cell of [...row.cells].slice(1))
      if (names[cell.cellIndex] && cell.textContent.trim()) cell.dataset.column = names[cell.cellIndex]
  table.classList.remove("stacked")
  const room = table.parentElement.clientWidth
  const isProse = table.closest("#verdicts") && room < 600
  table.classList.toggle("stacked", isProse || Math.max(table.scrollWidth, table.offsetWidth) > room + 1)
}

// From disk a browser shows the file in place of saving it, so a script beside it calls this.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }))
  Object.assign(document.createElement("a"), { href, download: name }).click()
}

function offerDownload(link) {
  link.download = ""
  if (location.protocol !== "file:") return
  link.addEventListener("click", (event) => {
    event.preventDefault()
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }))
  })
}

// The site serves the wheel, and only the reader's browser knows the site's address.
function completeInstallCommand(command) {
  const root = new URL(document.documentElement.dataset.content_root, location)
  const wheel = command.textContent.match(/(?<=pip install )\S+\.whl/)?.[0]
  if (wheel) command.textContent = command.textContent.replace(wheel, new URL(wheel, root).href)
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#pst-secondary-sidebar-modal a")) target.closest("dialog").close()
})

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article pre").forEach(completeInstallCommand)
  document.querySelectorAll("article figure img").forEach(offerEnlarging)
  document.querySelectorAll("a[href$='.ipynb'][href*='_sources']").forEach(offerDownload)
  const fitAll = () => document.querySelectorAll("article table").forEach(fit)
  fitAll()
  for (const event of ["load", "resize"]) addEventListener(event, fitAll)
})

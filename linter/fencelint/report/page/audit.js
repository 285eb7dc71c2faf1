const matrix = document.getElementById("matrix");
const rows = [...matrix.tBodies[0].rows];
const [filters, search, layer, shown] = ["filters", "search", "layer", "shown"].map((id) => document.getElementById(id));
const worstFirst = ["open", "not visible", "prompted", "closed", "no agent"];
const detailsOf = (row) => document.querySelector(row.querySelector("a").hash);

function sortKey(row, column) {
  const text = row.cells[column].textContent.trim();
  if (column === 0) return text.toLowerCase();
  return worstFirst.includes(text) ? worstFirst.indexOf(text) : -Number(text);
}

for (const header of matrix.tHead.rows[0].cells) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.addEventListener("click", () => {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = direction === 1 ? "ascending" : "descending";
    const keyed = rows.map((row) => [sortKey(row, header.cellIndex), row]);
    keyed.sort(([a], [b]) => direction * ((a > b) - (a < b)));
    matrix.tBodies[0].append(...keyed.map(([, row]) => row));
  });
}

filters.hidden = rows.length < 2;
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  for (const row of rows) {
    const isNamed = `${row.cells[0].textContent} ${row.dataset.rules}`.toLowerCase().includes(search.value.toLowerCase());
    const isOpen = !layer.value || row.cells[layer.value].textContent.trim() === "open";
    row.hidden = detailsOf(row).hidden = !(isNamed && isOpen);
  }
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
});

for (const row of rows) row.querySelector("a").addEventListener("click", () => (detailsOf(row).open = true));
addEventListener("beforeprint", () => rows.forEach((row) => (detailsOf(row).open = true)));

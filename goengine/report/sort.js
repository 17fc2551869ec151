const collator = new Intl.Collator(undefined, { numeric: true });

/** Sorts rows by the column of header, with missing values last. */
function sortRows(table, rows, header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const compare = header.classList.contains("text") ? collator.compare : (a, b) => a - b;
  const getKey = (row) => {
    const cell = row.cells[header.cellIndex];
    return cell.dataset.key ?? cell.textContent;
  };
  const isMissing = (row) => row.cells[header.cellIndex].textContent === "–";
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const present = rows.filter((row) => !isMissing(row)).sort((a, b) => sign * compare(getKey(a), getKey(b)));
  table.tBodies[0].replaceChildren(...present, ...rows.filter(isMissing));
}

for (const table of document.querySelectorAll("table")) {
  const rows = Array.from(table.tBodies[0].rows);
  for (const header of table.tHead.rows[0].cells) {
    header.querySelector("button").addEventListener("click", () => sortRows(table, rows, header));
  }
}

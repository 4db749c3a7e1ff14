// Sortable, searchable lists. Only the first rows are in the page at any time, so a large class stays quick.
// Each is written by the macro `listing` in listing.html.j2, which puts its rows into the page as JSON.
// A cell is a value, or a list of the value to sort by, the text and the classes.
const collator = new Intl.Collator("en", { numeric: true });

// Return what a cell sorts by (at 0) or shows (at 1). For a plain value they are the same.
const piece = (cell, at) => (Array.isArray(cell) ? cell[at] : cell);

function compare(a, b) {
  if (typeof a === "string" && typeof b === "string") return collator.compare(a, b);
  return (a ?? -1) - (b ?? -1);
}

// Without accents or case, and with a space before each word, so that a search matches only where a word begins.
const plain = (text) => ` ${text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^\p{L}\p{N}]+/gu, " ").toLowerCase()}`;

for (const table of document.querySelectorAll(".wide")) table.tabIndex = 0; // so that a keyboard can scroll it

for (const listing of document.querySelectorAll(".listing")) {
  const linked = "linked" in listing.dataset;
  const long = listing.dataset.long.split(" ").filter(Boolean).map(Number);
  const rows = JSON.parse(listing.querySelector("script").textContent).map((row) => {
    const cells = linked ? row.slice(1) : row;
    return { link: linked && row[0], cells, text: plain(cells.map((cell) => piece(cell, 1)).join(" ")) };
  });
  const search = listing.querySelector("input");
  const more = listing.querySelector(".more");
  const headings = [...listing.querySelectorAll("th")];
  let shown = Number(listing.dataset.first);

  const draw = () => {
    const words = plain(search.value).split(" ").filter(Boolean);
    const found = rows.filter((row) => words.every((word) => row.text.includes(` ${word}`)));
    const body = document.createElement("tbody");
    for (const row of found.slice(0, shown)) {
      const line = body.insertRow();
      headings.forEach((_, column) => {
        let cell = line.insertCell();
        if (long.includes(column)) cell.className = "long";
        if (column === 0 && row.link) {
          cell = cell.appendChild(document.createElement("a"));
          cell.href = row.link;
        }
        if (Array.isArray(row.cells[column])) cell.className = row.cells[column][2];
        cell.textContent = piece(row.cells[column], 1) ?? "";
      });
    }
    listing.querySelector("tbody").replaceWith(body);
    listing.querySelector("span").textContent = `${Math.min(shown, found.length)} of ${found.length}`;
    more.hidden = found.length <= shown;
  };

  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * compare(piece(a.cells[column], 0), piece(b.cells[column], 0)));
      draw();
    };
  });
  search.oninput = draw;
  addEventListener("pageshow", () => setTimeout(draw)); // after Back, the browser has filled the box in again by now
  more.onclick = () => {
    shown *= 2;
    draw();
  };
  draw();
}

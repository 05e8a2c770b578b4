"use strict";
const ROW_HEIGHT = 20;

// A row's data-needs lists its producers as row:register.
function link(rows) {
  const links = new Map(rows.map((row) => [row, { producer: [], consumer: [] }]));
  for (const row of rows) {
    for (const need of row.dataset.needs?.split("|") ?? []) {
      const [index, through] = need.split(":");
      links.get(row).producer.push([rows[index], through]);
      links.get(rows[index]).consumer.push([row, through]);
    }
  }
  return links;
}

function describe(row, { producer, consumer }) {
  const label = (row) => row.firstChild.textContent.replace(/\s+/g, " ");
  const list = (links) => links.map(([row, through]) => `${label(row)} (${through})`).join("; ") || "nothing";
  const [dispatched, ready, issued, executed, retired] = row.dataset.cycles.split(" ");
  return `${label(row)}: dispatched in cycle ${dispatched}, ready ${ready}, issued ${issued}, ` +
    `executed ${executed}, retired ${retired}\n` +
    `Cycles waited: ${row.dataset.waits?.replaceAll("|", "; ") ?? "none"}\n` +
    `Depends on ${list(producer)}\nFeeds ${list(consumer)}`;
}

for (const timeline of document.querySelectorAll(".timeline")) {
  const rows = [...timeline.querySelectorAll(".rows > div")];
  let links;
  let marked = [];
  timeline.addEventListener("mouseover", (event) => {
    const row = event.target.closest(".rows > div");
    if (!row) return;
    links ??= link(rows);
    for (const old of marked) old.className = "";
    marked = [row];
    row.className = "current";
    for (const [role, others] of Object.entries(links.get(row))) {
      for (const [other] of others) {
        other.className = role;
        marked.push(other);
      }
    }
    timeline.nextElementSibling.textContent = describe(row, links.get(row));
  });

  // The bars drift to the right, so scrolling down follows them.
  let top = 0;
  timeline.addEventListener("scroll", () => {
    if (timeline.scrollTop === top) return;
    top = timeline.scrollTop;
    const row = rows[Math.min(Math.floor(top / ROW_HEIGHT), rows.length - 1)];
    const step = parseFloat(timeline.style.getPropertyValue("--step"));
    timeline.scrollLeft = (parseInt(row.dataset.cycles) - 2) * step;
  });
}

// Line icons on a grid of 24.

import { svg } from "../lib/dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const SHIELD = "M12 3 5 5.8v5.7c0 4.3 2.8 7.7 7 9.5 4.2-1.8 7-5.2 7-9.5V5.8z";

/** @type {Record<string, string>} */
const PATHS = {
  agent: "M8 8h8a4 4 0 0 1 4 4v4a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4v-4a4 4 0 0 1 4-4zM12 8V4h2M9 13v2M15 13v2",
  alert: "M10.3 4.5 3 17.5a2 2 0 0 0 1.7 3h14.6a2 2 0 0 0 1.7-3l-7.3-13a2 2 0 0 0-3.4 0zM12 10v3.5M12 17v.01",
  arrow: "M5 12h14M13 6l6 6-6 6",
  catalog: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  chart: "M4 4v16h16M9 16v-4M13.5 16V8M18 16v-6",
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  chevron: "m9 6 6 6-6 6",
  clip: "m19 11-7 7a4.5 4.5 0 0 1-6.4-6.4l7.2-7.2a3 3 0 0 1 4.3 4.3l-7 7a1.5 1.5 0 0 1-2.2-2.2L14 7.5",
  clock: `${RING}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  copy: "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 14.7A2 2 0 0 1 4 13V6a2 2 0 0 1 2-2h7a2 2 0 0 1 1.7 1",
  done: `${RING}M8.5 12.3l2.5 2.5 4.5-5`,
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  failed: `${RING}M9.5 9.5l5 5M14.5 9.5l-5 5`,
  file: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM13.5 3v5.5H19",
  filter: "M4 7h16M7 12h10M10 17h4",
  gauge: "M5.2 19a9 9 0 1 1 13.6 0M12 14l4-5",
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  inbox: "M3 13l3-8h12l3 8v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3 13h5l1.5 2.5h5L16 13h5",
  info: `${RING}M12 11.5V16M12 8v.01`,
  key: "M8 12a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM11 13l9-9M16.5 7.5l3 3M14 10l2 2",
  leave: "M10 4H7a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h3M11 12h9M16.5 8l4 4-4 4",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6v.01M4.5 12v.01M4.5 18v.01",
  lock: "M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2zM8 11V8a4 4 0 0 1 8 0v3",
  menu: "M4 7h16M4 12h16M4 17h16",
  people:
    "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM3 20c.3-3 2.5-4.7 6-4.7s5.7 1.7 6 4.7M16 5.5a3.5 3.5 0 0 1 0 6M18 15.8c1.8.7 2.8 2.1 3 4.2",
  play: "M7 5v14l12-7z",
  plus: "M12 5v14M5 12h14",
  prompt: "m5 7 5 5-5 5M13 17h6",
  schema: "M9 4C5 4 8.5 12 4 12c4.5 0 1 8 5 8M15 4c4 0 .5 8 5 8-4.5 0-1 8-5 8",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16.2 16.2 20 20",
  send: "M12 19V5M6 11l6-6 6 6",
  server: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  shield: SHIELD,
  signed: `${SHIELD}M9 12l2.2 2.2L15 10`,
  skill: "M13 3 5 13.5h6L10.5 21 19 10.5h-6.3z",
  stop: "M7 7h10v10H7z",
  sync: "M20 11a8 8 0 0 0-14.5-3.7M4.5 3.5V8H9M4 13a8 8 0 0 0 14.5 3.7M19.5 20.5V16H15",
  theme: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  upload: "M12 16V5M7.5 9 12 4.5 16.5 9M5 20h14",
  workflow: "M4 4h6v6H4zM14 14h6v6h-6zM7 10v4a3 3 0 0 0 3 3h4",
};

/** @param {string} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}

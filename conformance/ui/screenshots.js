// Writes a picture of each page, at both widths and in both themes: `npm run screenshots -- FOLDER [PAGE…]`.

import { join } from "node:path";

import { PHONE, WIDE, launch, openTab, sees, visit } from "./support/browser.js";
import { ADMIN_KEY, startCardex } from "./support/server.js";
import { startShowcase } from "./support/showcase.js";
import { tour } from "./support/tour.js";

const [folder, ...wanted] = process.argv.slice(2);
const [browser, showcase, empty] = await Promise.all([launch(), startShowcase(), startCardex()]);
const stops = [
  [showcase.cardex, ADMIN_KEY, tour(showcase)],
  [empty, undefined, { welcome: ["/", "Add your first agent"], "not-found": ["/entries/no/thing", "Nothing is here"] }],
];

for (const [cardex, key, pages] of stops) {
  const page = await openTab(browser, cardex, { key });
  for (const [name, [address, text, prepare]] of Object.entries(pages)) {
    if (wanted.length && !wanted.includes(name)) continue;
    await visit(page, address);
    await prepare?.(page);
    await sees(page, text);
    for (const [width, viewport] of Object.entries({ phone: PHONE, wide: WIDE })) {
      // A taller window, so that what is fixed to it spans the page.
      await page.setViewportSize(viewport);
      const height = await page.evaluate(() => document.documentElement.scrollHeight);
      await page.setViewportSize({ ...viewport, height: Math.min(height, 1500) });
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`) });
      }
    }
  }
}
await browser.close();
showcase.stop();
empty.stop();

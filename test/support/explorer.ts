import {afterAll, afterEach, beforeAll, expect} from 'vitest';
import {openPage} from './page.js';

/** A page for a file's tests, each of which shows one explorer as `view` and must leave no complaint. */
export function explorerPage() {
  let browser: Awaited<ReturnType<typeof openPage>>;
  beforeAll(async () => {
    browser = await openPage();
    browser.page.setDefaultTimeout(30_000);
  });
  afterEach(async () => {
    await browser.page.evaluate(() => {
      globalThis.view?.dispose();
      document.body.replaceChildren();
    });
    expect(browser.complaints.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  const poll = read => expect.poll(read, {timeout: 15_000});
  const ready = () => browser.page.waitForSelector('.wheredeck[data-state=ready]');
  const part = (name: string) => browser.page.locator(`.wheredeck-${name}`);
  return {
    browser: () => browser,
    poll,
    part,
    ready,
    button: (name: string) => browser.page.getByRole('button', {name, exact: true}),
    async show(table, options = {}) {
      await browser.page.evaluate(
        async ([path, options]) => {
          globalThis.view = document.body.appendChild(wd.explore(await bytesAt(path), options));
          globalThis.changes = 0;
          view.onchange = () => changes++;
          await view.update({});
        },
        [browser.serve(table), options]
      );
      await part('clause').waitFor();
      return browser.page;
    },
    /** The clause in force, which must also be the text in the editor, with the parameters and the rows. */
    async state() {
      await ready();
      const state = await browser.page.evaluate(() => ({
        where: view.where,
        params: JSON.parse(JSON.stringify(view.params)),
        rows: [...view.value.indices()]
      }));
      if (state.where) expect(await part('clause').innerText()).toBe(state.where);
      return state;
    },
    /** Through points given as shares of the element's width and height. */
    async drag(locator, ...points: number[][]) {
      const {mouse} = browser.page;
      const {x, y, width, height} = await locator.boundingBox();
      for (const [i, [across, down]] of points.entries()) {
        await mouse.move(x + across * width, y + down * height, {steps: i ? 3 : 1});
        if (i === 0) await mouse.down();
      }
      await mouse.up();
    }
  };
}

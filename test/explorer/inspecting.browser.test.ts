// Selecting a row, its card, sorting the table, and the figures under the charts.
import {tableFromArrays} from 'apache-arrow';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';

const {browser, part, button, show, state, ready, poll, drag} = explorerPage();

const towns = () =>
  tableFromArrays({
    name: ['Ayr', 'Bo', 'Cork', 'Dax', 'Ede'],
    kind: ['port', 'inland', 'port', 'inland', 'port'],
    people: Int32Array.of(46, 174, 224, 21, 118),
    lon: Float64Array.of(-20, 0, 20, 10, Number.NaN),
    lat: Float64Array.of(0, 0, 0, 3, 0)
  });
const selected = () => browser().page.evaluate(() => view.selected);
const cells = column => part(`table tbody td:nth-of-type(${column})`).allInnerTexts();
async function clickMap(across, down) {
  const {x, y, width, height} = await part('frame').boundingBox();
  await browser().page.mouse.click(x + across * width, y + down * height);
}
async function ringCentre() {
  const [ring, frame] = [await part('selected path').last().boundingBox(), await part('frame').boundingBox()];
  return [ring.x + ring.width / 2 - frame.x, ring.y + ring.height / 2 - frame.y];
}

test('a click on a mark or a table row selects it in both, and pins its card', async () => {
  const page = await show(towns(), {where: 'lat = 0', size: 200, height: 300});
  await button('Table').click();
  await clickMap(0.5, 0.6);
  await poll(() => part('card').innerText()).toMatch(/Row 1\b.*name\s+Bo\s+kind\s+inland\s+people\s+174/s);
  expect([await selected(), await page.evaluate(() => changes)]).toEqual([1, 1]);
  expect(await part('table [aria-selected=true]').innerText()).toContain('Bo');
  await part('table td').getByText('Cork').click();
  await poll(() => part('card').innerText()).toContain('Cork');
  expect(await selected()).toBe(2);
  expect(await page.evaluate(at => view.pick(...at), await ringCentre())).toEqual({layer: 0, row: 2});
  await drag(part('frame'), [0.6, 0.2], [0.5, 0.2]);
  expect(await selected()).toBe(2);
  await button('Clear the selection').click();
  await poll(() => part('card').count()).toBe(0);
  expect(await selected()).toBe(null);
});

test('`selected` can be given and assigned, draws no frame, and is cleared by new data', async () => {
  const page = await show(towns(), {selected: 3});
  await poll(() => part('card').innerText()).toContain('Dax');
  const outcome = await page.evaluate(async () => {
    let frames = 0;
    new MutationObserver(() => frames++).observe(view, {attributeFilter: ['data-drawn']});
    view.selected = 0;
    await view.update({});
    const refusal = await (async () => (view.selected = 5))().catch(error => error.message);
    return [frames, refusal, view.selected];
  });
  expect(outcome).toEqual([0, 'selected is 5, and the table has 5 rows, numbered from 0.', 0]);
  await poll(() => part('card').innerText()).toContain('Ayr');
  await page.evaluate(() => view.setData([{lon: 1, lat: 1}]));
  expect([await selected(), await part('card').count()]).toEqual([null, 0]);
});

test('the card keeps or drops the rows with a value, and moves a parameter that tests its column', async () => {
  const page = await show(towns(), {selected: 0});
  await button('Keep only the rows with this kind').click();
  expect(await state()).toMatchObject({where: "kind = 'port'", rows: [0, 2, 4]});
  await button('Drop the rows with this people').click();
  expect(await state()).toMatchObject({where: "kind = 'port' AND people IS DISTINCT FROM 46", rows: [2, 4]});
  expect(await part('card').innerText()).toContain('does not match');
  await page.evaluate(() => view.update({where: 'kind IN $kinds', params: {kinds: ['inland']}}));
  await button('Keep only the rows with this kind').click();
  expect(await state()).toEqual({where: 'kind IN $kinds', params: {kinds: ['port']}, rows: [0, 2, 4]});
});

test('the table sorts, follows the clause, and zooms the map to a row', async () => {
  const page = await show(towns());
  await button('Table').click();
  await button('people').click();
  await poll(() => cells(1)).toEqual(['Dax', 'Ayr', 'Ede', 'Bo', 'Cork']);
  await button('people').click();
  await page.evaluate(() => view.update({where: 'people < 200'}));
  await poll(() => cells(1)).toEqual(['Bo', 'Ede', 'Ayr', 'Dax']);
  await button('Zoom to row 3').click();
  await ready();
  const {width, height} = await part('frame').boundingBox();
  expect(await page.evaluate(at => view.pick(...at), [width / 2, height / 2])).toEqual({layer: 0, row: 3});
  await button('people').click();
  await poll(() => cells(1)).toEqual(['Ayr', 'Bo', 'Dax', 'Ede']);
});

test('millions of rows are sorted to their end, and a chart of 1% of them has tall bars and exact figures', async () => {
  const rows = 2_000_000;
  const n = new Int32Array(rows).map((_, row) => (row * 7919) % rows);
  await show(tableFromArrays({n}));
  await button('Table').click();
  await button('n').click();
  await poll(() => cells(1)).toEqual(['0', '1', '2', '3', '4', '5', '6', '7']);
  await part('table').press('End');
  await poll(async () => (await cells(1)).at(-1)).toBe(String(rows - 1));
  await button('Table').click();
  await browser().page.evaluate(() => view.update({where: 'n % 100 = 0'}));
  await button('Columns').click();
  await poll(async () => (await part('stats').innerText()).split(/\s+/).join(' ')).toBe(
    'count 20,000 NULL 0 least 0 mean 999,950 greatest 1,999,900'
  );
  expect(await part('matching').evaluate(path => path.getBBox().height)).toBe(100);
});

test('"1 has no position" writes the clause for that row', async () => {
  await show(towns(), {where: "kind = 'port'"});
  await button('1 has no position').click();
  expect((await state()).rows).toEqual([4]);
});

import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';

const range = (from: number, to: number) => Array.from({length: to - from}, (_, i) => from + i);
const vector = (type, at) => arrow.vectorFromArray(range(0, 20).map(at), type);
const MARKUP = '<img src=x onerror=alert(1)>';
const TABLE = new arrow.Table({
  n: vector(new arrow.Int32(), i => i),
  square: vector(new arrow.Float64(), i => i * i),
  kind: vector(new arrow.Utf8(), i => (i === 19 ? null : i < 10 ? 'low' : i < 15 ? 'mid' : MARKUP)),
  day: vector(new arrow.DateDay(), i => new Date(Date.UTC(2024, 0, 1 + i)))
});
const {show, state, part, button, poll, drag} = explorerPage();

test('the editor highlights, completes, undoes and recalls, and keeps its keys', async () => {
  const page = await show(TABLE);
  await page.evaluate(() => {
    globalThis.heard = 0;
    document.body.onkeydown = () => heard++;
  });
  const options = page.getByRole('option');
  await part('clause').pressSequentially('ki');
  await poll(() => options.allTextContents()).toEqual(['kindtext']);
  expect(await part('error').textContent()).toContain('Showing the last valid clause');
  await options.click();
  await page.keyboard.type(' = ');
  await poll(() => options.allTextContents()).toEqual(["'low'", "'mid'", `'${MARKUP}'`]);
  await options.nth(1).click();
  expect(await state()).toMatchObject({where: "kind = 'mid'", rows: range(10, 15)});
  expect(await part('sql-text').textContent()).toBe("'mid'");

  await page.keyboard.press('Enter');
  await page.evaluate(() => view.update({where: 'n < 2'}));
  await page.keyboard.press('ArrowUp');
  expect((await state()).where).toBe("kind = 'mid'");
  await page.keyboard.press('Control+z');
  expect(await state()).toMatchObject({where: 'n < 2', rows: [0, 1]});
  expect(await page.evaluate(() => heard)).toBe(0);
});

test('writing a parameter makes a slider, which drags, plays, and goes when the name does', async () => {
  const page = await show(TABLE, {params: {mine: 1}});
  await part('clause').pressSequentially('n >= $least');
  expect(await state()).toEqual({where: 'n >= $least', params: {mine: 1, least: 10}, rows: range(10, 20)});
  await page.getByLabel('$least slider').press('ArrowRight');
  expect((await state()).rows).toEqual(range(11, 20));
  await page.getByLabel('$least', {exact: true}).fill('17');
  await button('Play $least').click();
  await button('Play $least').waitFor();
  expect(await state()).toMatchObject({params: {least: 19}, rows: [19]});

  await part('clause').fill('n < 1');
  expect((await state()).params).toEqual({mine: 1});
  await part('clause').fill('n < $least');
  expect((await state()).params).toEqual({mine: 1, least: 19});
  await part('clause').fill('kind = $least');
  expect((await state()).params).toEqual({mine: 1, least: 'low'});
});

test('BETWEEN makes a range of dates, IN a list, and LIKE a text box', async () => {
  const page = await show(TABLE);
  await part('clause').fill('day BETWEEN $a AND $b AND kind IN $kinds AND kind LIKE $q');
  expect((await state()).rows).toEqual(range(0, 10));
  await page.getByLabel('$a slider').fill('8');
  await page.getByLabel('$b', {exact: true}).fill('2024-01-17');
  await page.getByTitle('Choose $kinds').click();
  await page.getByRole('checkbox', {name: MARKUP}).check();
  const {params, rows} = await state();
  expect(rows).toEqual([8, 9, 15, 16]);
  expect(params).toEqual({
    a: {type: 'DATE', value: '2024-01-09'},
    b: {type: 'DATE', value: '2024-01-17'},
    kinds: ['low', MARKUP],
    q: '%'
  });
  await page.getByLabel('$q').fill('l%');
  await page.getByLabel('$b', {exact: true}).fill('soon');
  expect(await page.getByLabel('$b', {exact: true}).getAttribute('aria-invalid')).toBe('true');
  expect((await state()).rows).toEqual([8, 9]);
});

test('the slice plays as a window', async () => {
  const page = await show(TABLE, {slice: [14, 18]});
  await button('Play the slice').click();
  await button('Play the slice').waitFor();
  expect((await state()).rows).toEqual(range(16, 20));
  expect(await page.evaluate(() => changes)).toBe(2);
});

test('colour and size are chosen as columns or expressions, and the legend filters', async () => {
  const page = await show(TABLE, {where: 'n<3  or n>12 -- ends'});
  await button('Style').click();
  await page.getByLabel('Colour by column').selectOption('kind');
  await button(MARKUP).click();
  await button('missing').click();
  expect(await state()).toMatchObject({
    where: `(n<3  or n>12) AND (kind = '${MARKUP}' OR kind IS NULL) -- ends`,
    rows: range(15, 20)
  });
  expect(await page.locator('.wheredeck-swatch[aria-pressed=true]').count()).toBe(2);

  const enter = async (label, text) => {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press('Enter');
  };
  await page.evaluate(() => view.update({where: ''}));
  await enter('Size by expression', 'sqare');
  await poll(() => part('mistake').textContent()).toContain('Did you mean square?');
  await enter('Size by expression', 'n + 1');
  await enter('Colour by expression', 'n % 5 = 0');
  await button('true').click();
  expect(await state()).toMatchObject({where: '(n % 5 = 0) = TRUE', rows: [0, 5, 10, 15]});
  expect(await page.evaluate(() => view.options)).toMatchObject({color: 'n % 5 = 0', size: 'n + 1'});

  await page.evaluate(() => view.update({where: '', color: 'n'}));
  await part('band').nth(1).click();
  expect(await state()).toMatchObject({where: 'n BETWEEN 3 AND 5', rows: [3, 4, 5]});
  await part('band').nth(1).click();
  expect((await state()).where).toBe('');
});

test('the column panel counts the matches, and a brush, a key or a click adds a condition', async () => {
  const page = await show(TABLE, {where: 'square>0'});
  await button('Columns').click();
  const counts = () => page.getByRole('group', {name: 'kind'}).locator('.wheredeck-count').allTextContents();
  await poll(counts).toEqual(['9', '5', '4', '1']);
  const histogram = page.getByLabel('Histogram of n');
  await drag(histogram, [8.5 / 20, 0.5], [11.5 / 20, 0.5]);
  expect(await state()).toMatchObject({where: 'square>0 AND n BETWEEN 8 AND 11', rows: range(8, 12)});
  await poll(counts).toEqual(['2', '2', '0', '0']);
  await page.getByRole('button', {name: 'mid'}).click();
  await histogram.press('ArrowRight');
  expect(await state()).toMatchObject({where: "square>0 AND n = 12 AND kind = 'mid'", rows: [12]});
  const {width} = await histogram.boundingBox();
  const clickBar = () => histogram.click({position: {x: (13.5 / 20) * width, y: 20}});
  await clickBar();
  expect((await state()).where).toBe("square>0 AND n = 13 AND kind = 'mid'");
  await clickBar();
  expect((await state()).where).toBe("square>0 AND kind = 'mid'");
});

test('panels ask a lazy source for their columns, and only when they open', async () => {
  const page = await show(TABLE);
  await page.evaluate(async () => {
    const {table} = view.value;
    const [had, listeners] = [new Set(), new Set()];
    globalThis.had = had;
    const arrive = name => {
      had.add(name);
      for (const listener of listeners) listener();
    };
    await view.setData({
      fields: table.fields,
      numRows: table.numRows,
      subscribe: listener => listeners.add(listener) && (() => listeners.delete(listener)),
      load({exact, drawn}) {
        const missing = [...exact, ...drawn].filter(name => !had.has(name));
        for (const name of missing) setTimeout(arrive, 30, name);
        const loaded = new wd.Table(
          table.columns.filter(({name}) => had.has(name)),
          missing.length ? 0 : table.numRows
        );
        return {exact: loaded, drawn: loaded};
      }
    });
  });
  expect(await page.evaluate(() => [...had])).toEqual(['n', 'square']);
  await part('clause').fill('day < $d');
  expect((await state()).rows).toEqual(range(0, 10));
  expect(await page.evaluate(() => had.has('kind'))).toBe(false);
  await button('Table').click();
  await poll(() => page.locator('tbody tr').first().locator('td').allTextContents()).toEqual([
    '0',
    '0.0',
    'low',
    '2024-01-01'
  ]);
});

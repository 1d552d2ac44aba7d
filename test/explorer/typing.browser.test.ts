import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';

const vector = (rows, type, at) =>
  arrow.vectorFromArray(
    Array.from({length: rows}, (_, i) => at(i)),
    type
  );
const PLACES = new arrow.Table({
  lon: vector(20, new arrow.Float64(), i => i),
  lat: vector(20, new arrow.Float64(), i => i),
  n: vector(20, new arrow.Int32(), i => (i === 19 ? null : i)),
  country: vector(20, new arrow.Utf8(), i => (i < 10 ? 'BR' : 'KE')),
  region: vector(20, new arrow.Utf8(), i => (i < 10 ? 'America' : 'Africa'))
});
const {show, state, part, button, poll, drag} = explorerPage();
const text = () => part('clause').textContent();

test('a completion keeps the text after it, and it and a list search the whole column', async () => {
  const names = ['Londonderry', ...Array.from({length: 12_000}, (_, i) => `Town ${i}`), 'London', 'Tokyo'];
  const [x, y] = [1, 2].map(slope => vector(names.length, new arrow.Float64(), i => slope * i));
  const page = await show(new arrow.Table({x, y, name: vector(names.length, new arrow.Utf8(), i => names[i])}));
  const options = page.getByRole('option');
  await part('clause').fill(" OR name = 'Town 1'");
  await page.keyboard.press('Control+Home');
  await page.keyboard.type("name = 'London");
  await poll(() => options.allTextContents()).toEqual(["'London'", "'Londonderry'"]);
  await options.first().click();
  expect(await state()).toMatchObject({where: "name = 'London' OR name = 'Town 1'", rows: [2, 12_001]});

  await part('clause').fill('name IN $list');
  await page.getByTitle('Choose $list').click();
  await page.getByLabel('Search values for $list').fill('tok');
  await page.getByRole('checkbox', {name: 'Tokyo'}).check();
  expect((await state()).params).toEqual({list: ['Londonderry', 'Tokyo']});
});

test('a legend click, a box and Up keep unfinished text, and each is one undo', async () => {
  const page = await show(PLACES, {where: 'n > 1', color: 'region'});
  const draft = "n > 1 AND country = 'K";
  await part('clause').fill(draft);
  await button('Africa').click();
  const clicked = "n > 1 AND region = 'Africa' AND country = 'K";
  await poll(text).toBe(clicked);
  await poll(() => page.evaluate(() => [view.where, view.count])).toEqual(["n > 1 AND region = 'Africa'", 9]);
  expect((await part('fault').allTextContents()).join('')).toBe("'K");

  await button('Select with a box').click();
  await drag(part('sketch'), [0.2, 0.2], [0.7, 0.7]);
  await poll(text).toMatch(/\$shape\) AND country = 'K$/);
  await page.keyboard.press('Control+z');
  expect([await text(), await page.evaluate(() => view.params)]).toEqual([clicked, {}]);
  await page.keyboard.press('Control+z');
  expect([await text(), await page.evaluate(() => view.where)]).toEqual([draft, 'n > 1']);

  await part('clause').fill('n > 2');
  await page.keyboard.press('Enter');
  await part('clause').fill('n > 3 AND');
  await page.keyboard.press('ArrowUp');
  expect(await text()).toBe('n > 2');
  await page.keyboard.press('ArrowDown');
  expect(await text()).toBe('n > 3 AND');
});

test('a drag is one undo, and so is the removal of a shape', async () => {
  const page = await show(PLACES, {where: 'n >= $least', params: {least: 0}});
  await drag(page.getByLabel('$least slider'), [0.03, 0.5], [0.4, 0.5], [0.8, 0.5]);
  const {params} = await state();
  expect(params.least).toBeGreaterThan(10);
  await page.keyboard.press('Control+z');
  expect((await state()).params).toEqual({least: 0});
  await page.keyboard.press('Control+Shift+z');
  expect((await state()).params).toEqual(params);

  await page.keyboard.down('Shift');
  await drag(page.locator('canvas').first(), [0.2, 0.2], [0.7, 0.7]);
  await page.keyboard.up('Shift');
  const boxed = await state();
  await button('Remove $shape').click();
  expect((await state()).where).toBe('n >= $least');
  await page.keyboard.press('Control+z');
  expect(await state()).toEqual(boxed);
});

test('the host gets the shortcuts that do not edit, and Escape leaves the box', async () => {
  const page = await show(PLACES);
  await page.evaluate(() => {
    globalThis.heard = [];
    document.body.tabIndex = -1;
    document.body.onkeydown = event => {
      event.preventDefault();
      heard.push([event.key, view.hasAttribute('data-lm-suppress-shortcuts')]);
    };
  });
  await part('clause').pressSequentially('cou');
  await page.getByRole('option').first().waitFor();
  for (const key of ['Escape', 'Control+s', 'F8', 'Control+a', 'Control+Enter']) await page.keyboard.press(key);
  const hasFocus = () => part('clause').evaluate(box => box === document.activeElement);
  expect(await hasFocus()).toBe(true);
  await page.keyboard.type('n > 1');
  await page.keyboard.press('Escape');
  expect([await hasFocus(), await text()]).toEqual([false, 'n > 1']);
  expect(await page.evaluate(() => heard)).toEqual([
    ['s', false],
    ['F8', false]
  ]);
  await page.evaluate(() => {
    document.body.onkeydown = null;
    document.body.removeAttribute('tabindex');
  });
});

test('a gesture moves the parameter that tests its column, and missing joins a range', async () => {
  const where = 'region IN $regions AND n >= $least';
  const page = await show(PLACES, {where, params: {regions: ['America'], least: 0}, color: 'region'});
  expect(await button('America').getAttribute('aria-pressed')).toBe('true');
  await button('Africa').click();
  expect(await state()).toMatchObject({where, params: {regions: ['America', 'Africa']}});

  await page.evaluate(() => view.update({color: 'n'}));
  await part('band').last().click();
  await poll(() => page.evaluate(() => view.params.least)).toBeGreaterThan(10);
  await button('missing').click();
  const joined = await state();
  expect([joined.where, joined.rows.slice(-2)]).toEqual([
    'region IN $regions AND (n >= $least OR n IS NULL)',
    [18, 19]
  ]);
});

test('a number box reads thousands, and shows the value in force after other text', async () => {
  const page = await show(PLACES, {where: 'n < $most', params: {most: 5}});
  await page.getByLabel('$most slider').waitFor();
  const box = page.getByLabel('$most', {exact: true});
  await box.clear();
  await box.pressSequentially('1,000,000');
  expect((await state()).params).toEqual({most: 1e6});
  await box.fill('1,5');
  await box.press('Enter');
  expect([await box.inputValue(), await box.getAttribute('aria-invalid')]).toEqual(['1000000', null]);
});

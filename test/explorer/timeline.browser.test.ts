import {readFileSync} from 'node:fs';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';

const {browser, show, part, button, drag, poll, ready} = explorerPage();

/** A row for each hour of 100 days in Zurich, less the one that the clocks skip on 31 March. */
const HOURS = Array.from({length: 2399}, (_, i) => i);
const TABLE = new arrow.Table({
  n: arrow.makeVector(Int32Array.from(HOURS)),
  hour: arrow.makeVector(Int32Array.from(HOURS, n => n % 24)),
  t: arrow.vectorFromArray(
    HOURS.map(n => Date.parse('2023-12-31T23:00Z') + n * 3_600_000),
    new arrow.TimestampMillisecond('Europe/Zurich')
  )
});
const WHERE = 't >= $a AND t < $b';

async function open(a: string, b: string, where = WHERE) {
  const page = await show(TABLE, {where, params: {a, b}, height: 160});
  await part('timeline').waitFor();
  return page;
}

/** The two boxes, and the count. */
async function kept() {
  await ready();
  const boxes = await part('value').evaluateAll(boxes => boxes.map(box => box.value));
  return [...boxes, await browser().page.evaluate(() => view.count)];
}

/** The middle of a day, counted from 0, as a share of the whole timeline. */
const day = (number: number) => [(number + 0.5) / 100, 0.3];
const unit = () => part('pace').locator('option').first().textContent();

test('a typed range is a full-width timeline, whose window is drawn, dragged and resized, each as one undo', async () => {
  const page = await show(TABLE, {height: 160});
  await part('clause').fill(`${WHERE} AND hour < 12`);
  const track = part('time-track');
  expect((await track.boundingBox()).width).toBeGreaterThan(740);
  expect(await kept()).toEqual(['2024-01-01', '2024-04-10', 1200]);
  await drag(track, day(10), day(15), day(19));
  expect(await kept()).toEqual(['2024-01-11', '2024-01-21', 120]);
  await drag(track, day(15), day(20), day(25));
  expect(await kept()).toEqual(['2024-01-21', '2024-01-31', 120]);
  await drag(track, day(30), day(35));
  expect(await kept()).toEqual(['2024-01-21', '2024-02-05', 180]);
  await poll(() => track.locator('svg').getAttribute('aria-busy')).toBe('false');
  const bars = await track
    .locator('path')
    .evaluateAll(all => all.map(it => it.getAttribute('d').split('M').length - 1));
  expect(bars).toEqual([100, 15]);
  await track.hover({position: {x: 0.255 * (await track.boundingBox()).width, y: 9}});
  expect(await track.getAttribute('title')).toBe('2024-01-26, day: 12 of 24 rows');

  await page.keyboard.press('Control+z');
  expect(await kept()).toEqual(['2024-01-21', '2024-01-31', 120]);
  await page.keyboard.press('Control+z');
  expect(await kept()).toEqual(['2024-01-11', '2024-01-21', 120]);
  await drag(track, [0.6, 0.3]);
  expect(await kept()).toEqual(['2024-02-25', '2024-03-06', 120]);
});

test('keys and buttons step by the calendar, and zoom, and it has no fault of accessibility', async () => {
  const page = await open('2024-02-01', '2024-03-01');
  await page.getByLabel('Step of $a to $b').selectOption('month');
  await button('Step $a to $b forward').click();
  expect(await kept()).toEqual(['2024-03-01', '2024-04-01', 31 * 24 - 1]);
  const window = page.getByRole('slider', {name: 'Window from $a to $b'});
  await window.press('Home');
  await page.getByLabel('$b slider').press('ArrowRight');
  expect(await kept()).toEqual(['2024-01-01', '2024-03-01', 60 * 24]);
  expect(await window.getAttribute('aria-valuetext')).toBe('2024-01-01 to 2024-03-01');

  await page.getByLabel('Step of $a to $b').selectOption('auto');
  await page.getByLabel('$b', {exact: true}).fill('2024-01-01 12:20');
  for (const _ of [1, 2, 3, 4]) await window.press('+');
  expect(await unit()).toBe('auto (hour)');
  await page.getByLabel('$b slider').press('ArrowLeft');
  await window.press('ArrowRight');
  expect(await kept()).toEqual(['2024-01-01 01:00:00', '2024-01-01 13:00:00', 12]);
  await window.press('End');
  expect(await kept()).toEqual(['2024-04-09 12:00:00', '2024-04-10', 12]);
  expect(await part('time-axis').innerText()).toMatch(/^2024-04-0/);
  await button('Show all times for $a to $b').click();
  expect(await unit()).toBe('auto (day)');

  await part('time-track').hover();
  await page.mouse.wheel(0, -400);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -400);
  await page.keyboard.up('Control');
  await poll(unit).toBe('auto (3 hours)');

  await page.evaluate(readFileSync('node_modules/axe-core/axe.min.js', 'utf8'));
  const {violations} = await page.evaluate(() => axe.run('.wheredeck-params'));
  expect(violations.map(({id, nodes}) => [id, nodes[0].html])).toEqual([]);
});

test('it plays to the end as one undo, and stops when something else moves it', async () => {
  const page = await open('2024-01-01', '2024-04-10');
  await page.getByLabel('Step of $a to $b').selectOption('month');
  await page.getByLabel('Speed of $a to $b').selectOption('8');
  await page.evaluate(() => {
    globalThis.starts = [];
    view.onchange = () => starts.push(view.params.a.value ?? view.params.a);
  });
  await button('Play $a to $b').click();
  await button('Play $a to $b').waitFor();
  expect(await page.evaluate(() => starts)).toEqual(['2024-01-01', '2024-02-01', '2024-03-01', '2024-04-01']);
  await page.keyboard.press('Control+z');
  expect(await kept()).toEqual(['2024-01-01', '2024-04-10', 2399]);

  await page.getByLabel('Step of $a to $b').selectOption('hour');
  await page.getByLabel('$a slider').press('Space');
  await button('Pause $a to $b').waitFor();
  await page.evaluate(() => view.update({params: {a: '2024-02-01', b: '2024-02-02'}}));
  await button('Play $a to $b').waitFor();
  expect(await kept()).toEqual(['2024-02-01', '2024-02-02', 24]);
});

test('an expression has a timeline with no bars', async () => {
  await open('2024-01-02', '2024-01-03', 't::DATE BETWEEN $a AND $b');
  await button('Step $a to $b forward').click();
  expect([...(await kept()), await part('time-track').locator('svg').count()]).toEqual([
    '2024-01-03',
    '2024-01-04',
    48,
    0
  ]);
});

test('a finger drags the window, two zoom, and all fits a narrow view', async () => {
  const session = await browser().page.context().newCDPSession(browser().page);
  await session.send('Emulation.setTouchEmulationEnabled', {enabled: true, maxTouchPoints: 2});
  const page = await open('2024-02-19', '2024-02-20');
  await page.evaluate("view.style.width = '400px'");
  await page.evaluate(() => view.update({}));
  const {x, y, width} = await part('time-track').boundingBox();
  async function touch(...moves: number[][]) {
    for (const [i, days] of moves.entries()) {
      const touchPoints = days.map((number, id) => ({x: x + day(number)[0] * width, y: y + 20, id}));
      await session.send('Input.dispatchTouchEvent', {type: i ? 'touchMove' : 'touchStart', touchPoints});
    }
    await session.send('Input.dispatchTouchEvent', {type: 'touchEnd', touchPoints: []});
  }
  await touch([49], [56], [69]);
  await poll(kept).toEqual(['2024-03-10', '2024-03-11', 24]);
  await touch([40, 60], [30, 70], [10, 90]);
  await poll(unit).toBe('auto (6 hours)');
  expect(await kept()).toEqual(['2024-03-10', '2024-03-11', 24]);
  const small = await part('params')
    .locator('button, input, select')
    .evaluateAll(targets => targets.filter(it => Math.min(it.offsetWidth, it.offsetHeight) < 44).length);
  expect([small, await page.evaluate(() => view.scrollWidth > view.clientWidth)]).toEqual([0, false]);
  await session.detach();
});

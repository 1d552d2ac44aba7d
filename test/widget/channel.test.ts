import {EventEmitter} from 'node:events';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {remotesOf} from '../../widget/src/hosts/any-channel.js';

/** Colab is reported to lose a message to the kernel near this size. */
const COLAB_BYTES = 1e6;

let page: EventTarget;
beforeEach(() => {
  vi.useFakeTimers();
  page = new EventTarget();
  for (const name of ['addEventListener', 'removeEventListener']) {
    vi.stubGlobal(name, (type, listener) => page[name](type, listener));
  }
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** A model that tells of one key at a time, and sends buffers in base64. Its kernel is busy until told to confirm. */
function mockModel(given = {}, widget_manager = {}) {
  const events = new EventEmitter();
  const state = {_over: [], _options: {where: 'where', params: 'params'}, where: '', params: {}, ...given};
  const arrived = [];
  const post = message => JSON.stringify(message).length < COLAB_BYTES && arrived.push(message);
  const tell = async changes => {
    for (const [key, value] of Object.entries(changes)) {
      state[key] = value;
      events.emit(`change:${key}`);
    }
    await Promise.resolve();
  };
  const confirm = ({client, serials, state}, stands = state) =>
    tell({_confirmed: {[client]: Math.max(...Object.values(serials))}, ...stands});
  const model = {
    get: key => state[key],
    set: (key, value) => tell({[key]: value}),
    save_changes: () => post({reruns: state._reruns}),
    send: (content, _, buffers = []) =>
      post({...content, buffers: buffers.map(each => Buffer.from(each).toString('base64'))}),
    on: events.on.bind(events),
    off: events.off.bind(events),
    widget_manager
  };
  return {model, arrived, tell, confirm, events};
}

async function mockHost(...args) {
  const host = mockModel(...args);
  const removal = new AbortController();
  const [remote, over] = await remotesOf(host.model, removal.signal);
  return {...host, remote, over, removal};
}

test('a long drag over a busy kernel sends a few messages, and its end is sent when the pointer lifts', async () => {
  const {remote, arrived} = await mockHost();
  for (let n = 0; n < 600; n++) {
    remote.edit({params: {n}});
    vi.advanceTimersByTime(16);
  }
  page.dispatchEvent(new Event('pointerup'));
  const edits = arrived.filter(({type}) => type === 'edit');
  expect(edits.map(({ahead}) => ahead)).toEqual([false, true, true, true, true, true]);
  expect(edits.at(-1).state).toEqual({params: {n: 599}});
});

test('each keystroke is sent at once, and a stream that stops is sent after a pause', async () => {
  const {remote, arrived} = await mockHost();
  for (let n = 0; n < 30; n++) {
    page.dispatchEvent(new Event('keydown'));
    remote.edit({where: `a > ${n}`});
    expect(arrived.at(-1).state).toEqual({where: `a > ${n}`});
  }
  for (let n = 0; n < 30; n++) remote.edit({params: {n}});
  vi.advanceTimersByTime(20);
  expect(arrived.at(-1).state).toEqual({where: 'a > 29', params: {n: 29}});
});

test('an old answer does not undo a later edit, and a refusal does', async () => {
  const {remote, arrived, confirm} = await mockHost();
  remote.edit({where: 'a'});
  remote.edit({where: 'ab'});
  await confirm(arrived[0]);
  expect(remote.options.where).toBe('ab');
  expect(arrived.at(-1)).toMatchObject({ahead: false, state: {where: 'ab'}});
  await confirm(arrived.at(-1), {where: 'a'});
  expect(remote.options.where).toBe('a');
  expect(vi.getTimerCount()).toBe(0);
});

test('an edit is sent again once a later ping has been answered, and not before', async () => {
  const {remote, arrived, events} = await mockHost();
  remote.edit({where: 'a'});
  vi.advanceTimersByTime(5000);
  const [edit, ...pings] = arrived.splice(0);
  expect(pings.map(({type}) => type)).toEqual(['ping', 'ping']);
  for (const ping of pings) events.emit('msg:custom', {...ping, type: 'pong'});
  expect(arrived).toEqual([edit]);
});

test('an edit of 3 MB gets through whole, and is not sent again with the next', async () => {
  const {remote, arrived, confirm} = await mockHost();
  const where = `name = '${'é'.repeat(1_500_000)}'`;
  remote.edit({where});
  const pieces = arrived.map(({buffers}) => Buffer.from(buffers[0], 'base64'));
  expect(JSON.parse(Buffer.concat(pieces).toString())).toEqual({where});
  expect(remote.options.where).toBe(where);
  await confirm(arrived.splice(0)[0], {where});
  remote.edit({params: {a: 1}});
  expect(arrived.map(({state}) => state)).toEqual([{params: {a: 1}}]);
});

test("a layer shows another's edit of a shared option, and marimo is told once the kernel has it", async () => {
  const second = mockModel();
  const given = {_over: ['IPY_MODEL_2'], _reruns: 0};
  const {remote, over, arrived, tell} = await mockHost(given, {get_model: async () => second.model});
  over.edit({where: 'a > $n', params: {n: 2}});
  remote.follow({params: {n: 2}});
  await tell({params: {n: 1}});
  expect([remote.options, arrived]).toEqual([{where: '', params: {n: 2}}, []]);
  await second.confirm(second.arrived[0]);
  expect(arrived).toEqual([{reruns: 1}]);
});

test('a view hears once of keys that change together', async () => {
  const {remote, tell} = await mockHost();
  const heard = [];
  remote.channel.subscribe(() => heard.push(remote.options));
  await tell({where: 'a > $b', params: {b: 1}});
  expect(heard).toEqual([{where: 'a > $b', params: {b: 1}}]);
});

test('a removed view sends its last edit, and leaves no listener or timer', async () => {
  const {remote, arrived, events, removal} = await mockHost();
  for (let n = 0; n < 9; n++) remote.edit({params: {n}});
  removal.abort();
  expect(arrived.at(-1)).toMatchObject({ahead: false, state: {params: {n: 8}}});
  expect([events.eventNames(), vi.getTimerCount()]).toEqual([[], 0]);
});

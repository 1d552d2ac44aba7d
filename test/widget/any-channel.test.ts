import {EventEmitter} from 'node:events';
import {expect, test} from 'vitest';
import {remotesOf} from '../../widget/src/hosts/any-channel.js';

/** Colab is reported to lose a message to the kernel near this size. */
const COLAB_BYTES = 1e6;

/** A model that tells of one key at a time, and sends buffers in base64. */
async function mockHost() {
  const events = new EventEmitter();
  const state = {_over: [], _edits: {}, _options: {where: 'where', params: 'params'}, where: '', params: {}};
  const arrived = [];
  let unsaved = {};
  const post = message => JSON.stringify(message).length < COLAB_BYTES && arrived.push(message);
  const tell = changes => {
    for (const [key, value] of Object.entries(changes)) {
      state[key] = value;
      events.emit(`change:${key}`);
    }
  };
  const model = {
    get: key => state[key],
    set(key, value) {
      unsaved[key] = value;
      tell({[key]: value});
    },
    save_changes() {
      post({state: unsaved});
      unsaved = {};
    },
    send: (content, _, buffers = []) =>
      post({content, buffers: buffers.map(each => Buffer.from(each).toString('base64'))}),
    on: events.on.bind(events),
    off: events.off.bind(events)
  };
  const removal = new AbortController();
  const [remote] = await remotesOf(model, removal.signal);
  return {remote, arrived, tell, events, removal};
}

test('an edit of 3 MB gets through whole, and is not sent again with the next', async () => {
  const {remote, arrived, tell} = await mockHost();
  const where = `name = '${'é'.repeat(1_500_000)}'`;
  remote.edit({where});
  const pieces = arrived.splice(0).map(({buffers}) => Buffer.from(buffers[0], 'base64'));
  expect(JSON.parse(Buffer.concat(pieces).toString())).toEqual({where});
  expect(remote.options.where).toBe(where);
  remote.edit({params: {a: 1}});
  tell({where});
  expect(arrived).toEqual([{state: {params: {a: 1}}}, {state: {_edits: {serial: 1, layer: 0, state: {}}}}]);
});

test('a view hears once of keys that change together, and a removed one leaves no listener', async () => {
  const {remote, tell, events, removal} = await mockHost();
  const heard = [];
  remote.channel.subscribe(() => heard.push(remote.options));
  tell({where: 'a > $b', params: {b: 1}});
  await Promise.resolve();
  expect(heard).toEqual([{where: 'a > $b', params: {b: 1}}]);
  removal.abort();
  expect(events.eventNames()).toEqual([]);
});

import {checkOnMap} from '../spec/on-map.js';
import {type Options, type Settings, settle, withChanges} from '../spec/options.js';
import type {Live} from './layer-store.js';

/** The options that are the same in all of an explorer's layers. */
export const sharedOf = ({params, basemap, height}: Options): Options => ({params, basemap, height});

/** Throws unless these can be the settings of one explorer's layers. */
export function checkTogether(all: readonly Settings[]): void {
  if (all.length > 1) for (const [i, settings] of all.entries()) checkOnMap(settings, i + 1);
}

/** As `Live.update` on one layer, with shared options going to all. If any layer refuses them, none changes. */
export function updateLayer(lives: readonly Live[], own: Live, changes: Options, source = own.data): Promise<void> {
  if (lives.length === 1) return own.update(changes, source);
  const shared = sharedOf(changes);
  const steps = lives.map(live => ({
    live,
    ...(live === own ? {changes, source} : {changes: shared, source: live.data})
  }));
  checkTogether(steps.map(step => settle(step.source.fields, withChanges(step.live.settings.options, step.changes))));
  if (Object.values(shared).every(value => value === undefined)) return own.update(changes, source);
  const before = steps.map(({live}) => ({options: live.settings.options, source: live.data}));
  const done = steps.map(step => step.live.update(step.changes, step.source));
  const asked = lives.map(live => live.settings);
  return Promise.all(done).then(
    () => {},
    error => {
      // The layer that failed as it ran has gone back by itself, and the others must follow.
      steps.forEach(({live, changes}, i) => {
        if (live.settings !== asked[i]) return;
        const undo = Object.keys(changes).map(name => [name, before[i].options[name as keyof Options] ?? null]);
        live.update(Object.fromEntries(undo), before[i].source).catch(() => {});
      });
      throw error;
    }
  );
}
